/* Visits the vertices of a graph in no order, and adds up the weights of each one's edges. */
#include <stdio.h>
#include <stdlib.h>

enum { VERTICES = 1 << 21, MOST_EDGES = 24, VISITS = 1 << 21, ROUNDS = 3 };

static double weigh(const unsigned *first, const float *edges, const unsigned *visits)
{
    double total = 0;
    for (size_t i = 0; i < VISITS; i++) {
        unsigned vertex = visits[i];
        for (size_t edge = first[vertex]; edge < first[vertex + 1]; edge++)
            total += edges[edge];
    }
    return total;
}

int main(void)
{
    unsigned *first = calloc(VERTICES + 1, sizeof *first);
    for (size_t vertex = 0; vertex < VERTICES; vertex++)
        first[vertex + 1] = first[vertex] + 4 + random() % MOST_EDGES;
    float *edges = malloc(first[VERTICES] * sizeof *edges);
    for (size_t edge = 0; edge < first[VERTICES]; edge++)
        edges[edge] = edge % 7;
    unsigned *visits = malloc(VISITS * sizeof *visits);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < VISITS; i++)
            visits[i] = random() % VERTICES;
        printf("%.0f\n", weigh(first, edges, visits));
    }
    free(visits);
    free(edges);
    free(first);
}
