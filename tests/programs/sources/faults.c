/* Page faults fall on a block, a mapping and a global as 5 to 3 to 2; another thread takes the
 * mapping's. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "workload.h"

enum { UNIT = 64 << 20, PAGE = 4096 };

static char reserve[2 * UNIT];

static NOINLINE void touch(volatile char *area, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += PAGE)
        area[at] = 1; /* @touch */
}

static void *touch_mapping(void *unused)
{
    char *mapping =
        mmap(0, 3 * UNIT, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* @mapping */
    touch(mapping, 3 * UNIT);
    return unused;
}

int main(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    char *block = malloc(5 * UNIT); /* @block */
    touch(block, 5 * UNIT);
    pthread_t thread;
    pthread_create(&thread, NULL, touch_mapping, NULL);
    pthread_join(thread, NULL);
    touch(reserve, sizeof reserve);
    return 0;
}
