/* Two costly heap objects with one name. */
#include <stdlib.h>

enum { COUNT = 1 << 16 };

static void fill_wide(void)
{
    volatile long *scratch_row = malloc(COUNT * sizeof *scratch_row); /* @wide */
    for (int i = 0; i < COUNT; i++)
        scratch_row[i] = i;
    free((void *)scratch_row);
}

static void fill_narrow(void)
{
    volatile short *scratch_row = malloc(COUNT * sizeof *scratch_row); /* @narrow */
    for (int i = 0; i < COUNT; i++)
        scratch_row[i] = (short)i;
    free((void *)scratch_row);
}

int main(void)
{
    fill_wide();
    fill_narrow();
    return 0;
}
