/* glheap whatif --split=job:next,cost
 * Many small blocks, whose hot members go to one array. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 50000, WALKS = 40 };

#ifdef EDITED
struct link {
    struct link *next;
    long cost;
};
struct job {
    char title[104];
};
#else
#define link job
struct job {
    struct job *next;
    char title[104];
    long cost;
};
#endif

int main(void)
{
    struct link *first = NULL;
#ifdef EDITED
    struct link *links = malloc(COUNT * sizeof *links);
#endif
    for (long i = 0; i < COUNT; i++) {
        struct job *job = malloc(sizeof *job);
        *(volatile char *)job->title = 0;
#ifdef EDITED
        struct link *made = &links[i];
#else
        struct link *made = job;
#endif
        made->next = first;
        made->cost = i;
        first = made;
    }
    long sum = 0;
    for (int walk = 0; walk < WALKS; walk++)
        for (const volatile struct link *at = first; at; at = at->next)
            sum += at->cost;
    printf("%ld\n", sum);
}
