/* The size of this machine's pages. Safe in a signal handler. */
#pragma once
#include <stdint.h>
#include <sys/auxv.h>

/* Weak, so that all the files of a binary share one. */
__attribute__((weak, visibility("hidden"))) uintptr_t glh_known_page_bytes;

static inline uintptr_t glh_page_bytes(void)
{
    if (__builtin_expect(!__atomic_load_n(&glh_known_page_bytes, __ATOMIC_RELAXED), 0))
        __atomic_store_n(&glh_known_page_bytes, getauxval(AT_PAGESZ), __ATOMIC_RELAXED);
    return glh_known_page_bytes;
}

static inline uintptr_t glh_page_down(uintptr_t address)
{
    return address & -glh_page_bytes();
}

static inline uintptr_t glh_page_up(uintptr_t address)
{
    return glh_page_down(address + glh_page_bytes() - 1);
}
