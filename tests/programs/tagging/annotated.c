/* Uses every call of glheap.h rightly, or with an argument, wrongly. Valid as C and as C++. */
#include <glheap.h>
#include <stdio.h>
#include <stdlib.h>

#include "workload.h"

static NOINLINE void work_on(void *counter, double seconds)
{
    SPEND (seconds)
        for (int i = 0; i < 10000; i++)
            __atomic_add_fetch((volatile char *)counter, 1, __ATOMIC_SEQ_CST);
}

static void use_rightly(char *arena)
{
    void *first = calloc(1, 100), *second = calloc(1, 5000);
    glheap_name(first, "index");
    glheap_name(second, "index");
    free(second);
    for (int i = 0; i < 10; i++)
        glheap_declare(arena + 3 * i, 3, "cells"); /* @cells */
    glheap_declare(arena + 1000, 2000, "edges");
    glheap_release(arena);

    glheap_phase("load");
    work_on(first, 0.3);
    glheap_phase("solve");
    work_on(arena + 4, 0.6);
    glheap_pause();
    work_on(arena + 1500, 0.3);
    glheap_resume();
    work_on(arena, 0.3);
}

static void use_wrongly(char *arena)
{
    char local = 0;
    glheap_name(arena, NULL);
    glheap_phase("");
    glheap_declare(arena, 8, (const char *)0x1000);
    glheap_name(NULL, "nothing");
    glheap_name(&local, "local");
    glheap_declare(arena, 0, "empty");
    glheap_declare(arena, SIZE_MAX, "endless");
    glheap_declare(arena, 100, "whole");
    glheap_declare(arena + 99, 100, "overlapping");
    glheap_release(arena + 1);
    glheap_release(NULL);
    glheap_resume();
}

int main(int count, char **words)
{
    char *arena = (char *)calloc(1, 4096); /* @arena */
    USE(words);
    if (count > 1)
        use_wrongly(arena);
    else
        use_rightly(arena);
    free(arena);
    printf("dlerror: %d\n", dlerror() != NULL);
    return 0;
}
