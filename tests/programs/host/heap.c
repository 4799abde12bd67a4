#include "scenario.h"

#include <malloc.h>

static volatile size_t nothing = 0, everything = SIZE_MAX;

/* Shows whether a call gave a block, and what it did to errno. */
#define TRY(call) SHOW((errno = 0, result = (call), (result != NULL) + 2 * errno))

SCENARIO(the_layout_is_the_same)
{
    char *blocks[200], *origin = malloc(1);
    uint64_t state = 7, digest = 0;
    memset(blocks, 0, sizeof blocks);
    for (int round = 0; round < 1000; round++) {
        char **slot = &blocks[xorshift(&state) % 200];
        free(*slot);
        *slot = round % 3 ? malloc(xorshift(&state) % 3000) : calloc(3, xorshift(&state) % 50);
        digest = digest * 31 + (uint64_t)(*slot - origin) + malloc_usable_size(*slot);
        churn(1);
    }
    SHOW(digest);
    SHOW((uintptr_t)origin % 4096);
}

// NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI): the edges are the point
SCENARIO(failures_are_the_allocators)
{
    void *volatile result, *volatile kept = strdup("kept");
    churn(1000);
    TRY(malloc(nothing));
    TRY(malloc(everything));
    TRY(calloc(everything / 2, 4));
    TRY(realloc(kept, everything));
    TRY(reallocarray(kept, everything / 2, 4));
    SHOW(strcmp(kept, "kept"));
    TRY(realloc(kept, nothing));
    TRY(aligned_alloc(nothing + 24, 8));
    TRY(memalign(4096, everything - 100));
    TRY(pvalloc(everything));
    SHOW(posix_memalign((void **)&result, 3, 8));
}
// NOLINTEND(clang-analyzer-optin.portability.UnixAPI)

SCENARIO(mappings_are_reshaped)
{
    enum { PAGE = 4096, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };
    churn(1000);
    char *area = fenced(8 * PAGE);
    area[PAGE] = 'x';
    SHOW((char *)mremap(area + PAGE, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, area + 6 * PAGE) -
         area);
    SHOW(area[6 * PAGE]);
    SHOW(munmap(area + 2 * PAGE, 1));
    SHOW(munmap(area + 1, PAGE) * errno);
    SHOW((long)mremap(area + 2 * PAGE, PAGE, 2 * PAGE, 0) * errno);
    SHOW((long)mmap(area, PAGE, PROT_READ, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) * errno);
    SHOW((long)mmap(NULL, everything, PROT_READ, ANONYMOUS, -1, 0) * errno);
}

/* A probe goes back to addresses that were sampled earlier. */
SCENARIO(sampled_memory_is_protected_afterwards)
{
    enum { HALF = 1 << 20 };
    char *area = fenced(2 * HALF);
    uint64_t state = 1;
    for (int half = 0; half < 2; half++) {
        SPEND (0.4)
            for (int i = 0; i < 10000; i++)
                area[half * HALF + xorshift(&state) % HALF]++;
        SHOW(mprotect(area + half * HALF, HALF, PROT_NONE));
    }
}
