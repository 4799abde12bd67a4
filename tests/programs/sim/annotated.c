/* Names, pools, phases and a marked region. */
#include <stdlib.h>

#include "glheap.h"
#include "workload.h"

static NOINLINE void fill(volatile char *bytes, int count)
{
    for (int i = 0; i < count; i++)
        bytes[i] = 1;
}

int main(void)
{
    glheap_pause();
    char *arena = malloc(10000); /* @arena */
    char *table = malloc(300);
    glheap_name(table, "price table");
    fill(arena, 10000);
    glheap_declare(arena + 3, 10, "cells");
    glheap_declare(arena + 5000, 4500, "cells");
    glheap_resume();

    glheap_phase("first");
    fill(arena, 100);
    fill(table, 300);
    glheap_phase("second");
    glheap_release(arena + 3);
    fill(arena, 10000);

    glheap_pause();
    fill(table, 300);
    return 0;
}
