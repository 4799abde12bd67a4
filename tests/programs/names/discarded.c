/* With --gc-sections, the DWARF puts all three thread-locals at offset 0. */
#include <time.h>

_Thread_local volatile long unused_before[512];
_Thread_local volatile long live_counts[512];
_Thread_local volatile long unused_after[512];

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 100000; i++)
            live_counts[i % 512]++;
    return 0;
}
