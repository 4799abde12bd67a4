/* The edges of a later visit are asked for while this one's are read. */
#include <stdio.h>
#include <stdlib.h>

enum { VERTICES = 1 << 21, MOST_EDGES = 24, VISITS = 1 << 21, ROUNDS = 3, AHEAD = 8 };

static double weigh(const unsigned *first, const float *edges, const unsigned *visits)
{
    double total = 0;
    for (size_t i = 0; i < VISITS; i++) {
        if (i + AHEAD < VISITS) {
            const float *next = &edges[first[visits[i + AHEAD]]];
            __builtin_prefetch(next);
            __builtin_prefetch(next + 16);
        }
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
