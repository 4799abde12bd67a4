/* glheap record --source=faults
 * A heap block, a mapping and a global are first touched in the proportion 5 to 3 to 2. */
#include "case.h"
#include <sys/mman.h>
#include <sys/prctl.h>

static char global_area[200 * MIB];

static KERNEL void touch(volatile char *area, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += 4096)
        area[at] = 1;
}

int main(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    char *block = malloc(500 * MIB); /* @block */
    char *mapping =
        mmap(NULL, 300 * MIB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* @mapping */
    touch(block, 500 * MIB);
    touch(mapping, 300 * MIB);
    touch(global_area, sizeof global_area);

    expect_share("@block", 0.5);
    expect_share("@mapping", 0.3);
    expect_share("global_area", 0.2);
    return 0;
}
