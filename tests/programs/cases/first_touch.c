/* glheap record --source=timer
 * Most of the time is the kernel's, filling fresh pages. The instruction before the faulting
 * store reads a tiny table, which must not take the blame. */
#include "case.h"
#include <sys/mman.h>

static volatile uint8_t tiny_table[64];

static KERNEL void stamp(volatile uint8_t *pages, size_t bytes)
{
    for (volatile uint8_t *page = pages; page < pages + bytes; page += 4096) {
#ifdef __x86_64__ /* keeps the load and the store adjacent */
        __asm__ volatile("movb %1, %%al; movb %%al, %0" : "=m"(*page) : "m"(tiny_table[0]) : "rax");
#else
        *page = tiny_table[0];
#endif
    }
}

static KERNEL uint64_t follow(const uint32_t *table)
{
    uint64_t at = 0;
    for (int i = 0; i < 500000; i++)
        at = table[at];
    return at;
}

int main(void)
{
    uint32_t *ring = malloc(1024 * sizeof *ring); /* @ring */
    for (uint32_t i = 0; i < 1024; i++)
        ring[i] = (i * 5 + 1) % 1024;
    FOR_SECONDS(1.5) KEEP(follow(ring));
    FOR_SECONDS(1.5)
    {
        void *pages =
            mmap(NULL, 64 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        stamp(pages, 64 * MIB);
        munmap(pages, 64 * MIB);
    }
    expect("@ring", "cost", 0.25, 1);
    expect("tiny_table", "cost", 0, 0.15);
    return 0;
}
