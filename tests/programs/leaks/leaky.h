/* What the leaking programs share. */
#pragma once
#include <stddef.h>

#define APART __attribute__((noinline))

/* Keeps the compiler from dropping a block, or a store to it. */
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* Overwrites the dead frames, which a later call's unused slots would bring back to life. */
static inline void scrub_frames(void)
{
    char area[16384];
    for (size_t i = 0; i < sizeof area; i++)
        ((volatile char *)area)[i] = 0;
}

static void (*const volatile scrub)(void) = scrub_frames;
