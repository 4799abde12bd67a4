/* Works in its destructor, so that it is sampled just before it is unmapped. plugin.cpp never is,
 * since libstdc++ binds to its operator new. */
#include "workload.h"

static int spins;

int work_when_unloaded(void)
{
    int before = spins;
    spins = 300000;
    return before == 0;
}

__attribute__((destructor)) static void on_unload(void)
{
    for (int spin = 0; spin < spins; spin++)
        USE(&spin);
}
