/* glheap record --leaks
 * Four blocks of 96 bytes are lost, one is still reachable at exit, and a large one was freed. */
#include "case.h"

void *volatile cache;

static KERNEL void lose_one(void)
{
    void *record = calloc(1, 96); /* @lost */
    KEEP(record);
}

/* Overwrites the dead stack frames that still hold the lost addresses. */
static KERNEL void scrub_stack(void)
{
    volatile char area[16384];
    for (size_t i = 0; i < sizeof area; i++)
        area[i] = 0;
}

int main(void)
{
    for (int i = 0; i < 4; i++)
        lose_one();
    cache = calloc(1, 1000);         /* @reachable */
    void *scratch = malloc(8 * MIB); /* @scratch */
    KEEP(scratch);
    free(scratch);
    scrub_stack();

    expect_exactly("@lost", "lost_bytes", 384);
    expect_exactly("@reachable", "lost_bytes", 0);
    expect_exactly("@reachable", "live_bytes", 1000);
    expect_exactly("@scratch", "peak_bytes", 8 * MIB);
    return 0;
}
