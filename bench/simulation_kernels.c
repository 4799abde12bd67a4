/* Numeric kernels that miss far more often than whole programs do. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 500, LENGTH = 2000000, NODES = 200000 };

static double multiply(void)
{
    double(*a)[SIDE] = calloc(SIDE, sizeof *a), (*b)[SIDE] = calloc(SIDE, sizeof *b);
    double trace = 0;
    for (int i = 0; i < SIDE; i++)
        a[i][i] = b[i][i] = i;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++)
                trace += a[i][k] * b[k][j];
    return trace;
}

static double stream(void)
{
    double *a = calloc(LENGTH, sizeof *a), *b = calloc(LENGTH, sizeof *b);
    for (int pass = 0; pass < 40; pass++)
        for (int i = 0; i < LENGTH; i++)
            a[i] += b[i] * pass + 1;
    return a[LENGTH / 2];
}

static double chase(void)
{
    static struct node {
        struct node *next;
        long value[3];
    } * nodes[NODES];
    for (uint32_t i = 0; i < NODES; i++) {
        uint32_t other = i * 2654435761U % (i + 1);
        nodes[i] = nodes[other];
        nodes[other] = calloc(1, sizeof **nodes);
    }
    for (int i = 0; i < NODES; i++)
        nodes[i]->next = nodes[(i + 1) % NODES];
    long sum = 0;
    const struct node *node = nodes[0];
    for (int step = 0; step < 50 * NODES; step++, node = node->next)
        sum += node->value[0];
    return (double)sum;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    printf("%g\n", strcmp(name, "multiply") == 0 ? multiply()
                   : strcmp(name, "stream") == 0 ? stream()
                                                 : chase());
    return 0;
}
