/* The hot nodes take the addresses that the cold ones had. With an argument, it is killed. */
#include <signal.h>
#include <stdlib.h>

#include "workload.h"

enum { COUNT = 400000 };

struct node {
    struct node *next;
    long values[5];
};

static struct node *nodes[COUNT], *earlier[COUNT];

int main(int argc, char **argv)
{
    for (int i = 0; i < COUNT; i++)
        earlier[i] = calloc(1, sizeof **nodes); /* @cold */
    for (int i = 0; i < COUNT; i++)
        free(earlier[i]);
    for (int i = 0; i < COUNT; i++)
        nodes[i] = malloc(sizeof **nodes); /* @hot */
    for (int i = 0; i < 20; i++)
        USE(malloc(30)); /* @rare */
    for (int i = 0; i < 1000; i++)
        USE(malloc(600)); /* @large */
    for (long i = 0; i < COUNT; i++)
        nodes[i]->next = nodes[(i + 123457) % COUNT];
    const struct node *at = nodes[0];
    SPEND (0.5)
        for (int i = 0; i < 10000; i++)
            at = at->next;
    USE(at);
    USE(argv);
    if (argc > 1)
        raise(SIGKILL);
    return 0;
}
