/* Small services of the kernel, asked for without libc. All are safe in a signal handler. */
#pragma once
#include "preload/core/base.h"

uint64_t glh_clock_ns(int clock);
void glh_sleep_ns(uint64_t nanoseconds);

static inline uint64_t glh_signal_bit(int number)
{
    return 1ULL << (number - 1);
}

/* All but SIGBUS. Returns the mask to restore. libc's own function would leave its internal signals
 * open. */
uint64_t glh_block_signals(void);
void glh_restore_signals(uint64_t mask);

/* Has the kernel load the 8 bytes at `address`, so that a bad one raises no signal. */
bool glh_can_read(uintptr_t address);

/* Prints "glheap: " and the parts, which end with NULL, as one line on stderr. */
void glh_complain(const char *const parts[]);
#define GLH_COMPLAIN(...) glh_complain((const char *const[]){__VA_ARGS__, NULL})
