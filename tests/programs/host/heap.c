#include "scenario.h"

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
