/* Allocates a known number of bytes in every way that C has. */
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "workload.h"

enum {
    ROUNDS = 100,
    PAGE = 4096,
    BOTH = PROT_READ | PROT_WRITE,
    OWN = MAP_PRIVATE | MAP_ANONYMOUS
};

static volatile size_t too_much = SIZE_MAX / 2;
static void *volatile kept;

/* Every tenth block stays. */
static NOINLINE void use(void *block, int round)
{
    kept = block;
    if (round % 10)
        free(block);
}

static NOINLINE void reshape_mappings(void)
{
    char *split = mmap(NULL, 10 * PAGE, BOTH, OWN, -1, 0); /* @split */
    munmap(split + 2 * PAGE, 3 * PAGE);
    kept = mmap(split + 8 * PAGE, PAGE, BOTH, OWN | MAP_FIXED, -1, 0); /* @replacing */
    char *small = mmap(NULL, PAGE, BOTH, OWN, -1, 0);                  /* @outgrown */
    kept = mremap(small, PAGE, 50 * PAGE, MREMAP_MAYMOVE);             /* @grown */
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        use(malloc(3), round);                      /* @tiny */
        use(malloc(511), round);                    /* @small */
        use(malloc(70001), round);                  /* @medium */
        use(calloc(7, 11), round);                  /* @calloc */
        use(memalign(256, 100), round);             /* @memalign */
        use(aligned_alloc(64, 640), round);         /* @aligned_alloc */
        use(valloc(33), round);                     /* @valloc */
        void *aligned = NULL, *first = malloc(20);  /* @first */
        if (posix_memalign(&aligned, 128, 55) == 0) /* @posix_memalign */
            use(aligned, round);
        USE(first);
        void *second = realloc(first, 2000); /* @realloc */
        if (realloc(second, too_much))
            abort();
        use(reallocarray(second, 30, 100), round); /* @reallocarray */
    }
    use(malloc(5UL << 30), 1); /* @huge */
    reshape_mappings();
    return 0;
}
