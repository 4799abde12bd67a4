/* The loops are interchanged, so the readings are read in the order in which they lie. */
#include <stdio.h>
#include <stdlib.h>

enum { HOURS = 8760, SENSORS = 1500, YEARS = 12 };

static void add_up(const double *readings, double *totals)
{
    for (size_t hour = 0; hour < HOURS; hour++)
        for (size_t sensor = 0; sensor < SENSORS; sensor++)
            totals[sensor] += readings[hour * SENSORS + sensor];
}

int main(void)
{
    double *readings = malloc(sizeof *readings * HOURS * SENSORS);
    double *totals = calloc(SENSORS, sizeof *totals);
    for (size_t i = 0; i < HOURS * SENSORS; i++)
        readings[i] = i % 41;
    for (int year = 0; year < YEARS; year++)
        add_up(readings, totals);

    printf("sensor 7 read %.4f on average\n", totals[7] / (HOURS * YEARS));
    free(totals);
    free(readings);
}
