/* glheap whatif --arena=node
 * Each small node is allocated next to a long text that the walk never reads. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100000, WALKS = 30 };

struct node {
    struct node *next;
    long value;
};

int main(void)
{
    struct node *first = NULL;
#ifdef EDITED
    struct node *arena = malloc(COUNT * sizeof *arena);
#endif
    for (long i = 0; i < COUNT; i++) {
#ifdef EDITED
        struct node *node = &arena[i];
#else
        struct node *node = malloc(sizeof *node);
#endif
        char *volatile text = malloc(200);
        (void)text;
        *node = (struct node){first, i};
        first = node;
    }
    long sum = 0;
    for (int walk = 0; walk < WALKS; walk++)
        for (const volatile struct node *at = first; at; at = at->next)
            sum += at->value;
    printf("%ld\n", sum);
}
