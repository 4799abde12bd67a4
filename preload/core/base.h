/* What every file of the library uses. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch_cpu.h"
#include "arch_syscall.h"
#include "base/page.h"

/* Cleanups use the program's own libgcc. One that we loaded could be older than a plugin needs. */
__asm__(".weak _Unwind_Resume, __gcc_personality_v0");

#define GLH_EXPORT __attribute__((visibility("default")))
#define GLH_PRIVATE __attribute__((visibility("hidden"))) /* data, reached without the GOT */
#define GLH_INLINE static inline __attribute__((always_inline))
/* What every allocation reads lies together, to spare the program's TLB. */
#define GLH_HOT_DATA __attribute__((section(".data.hot")))
#define GLH_RARE __attribute__((cold))
#define GLH_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GLH_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GLH_KNOWN_NONZERO(value) ((value) ?: (__builtin_unreachable(), (value)))
#define GLH_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define GLH_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GLH_MAX(a, b) ((a) > (b) ? (a) : (b))

#define GLH_LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define GLH_PEEK(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define GLH_STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define GLH_ADD(variable, value) __atomic_add_fetch(&(variable), value, __ATOMIC_SEQ_CST)
#define GLH_SWAP(variable, value) __atomic_exchange_n(&(variable), value, __ATOMIC_SEQ_CST)
#define GLH_STORE_FENCED(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)
#define GLH_SWAP_IF(variable, expected, value)                                                     \
    __atomic_compare_exchange_n(&(variable), expected, value, false, __ATOMIC_SEQ_CST,             \
                                __ATOMIC_ACQUIRE)

#define GLH_MILLISECOND 1000000ULL
#define GLH_SECOND 1000000000ULL

/* The high bits are the well-mixed ones. */
static inline uint64_t glh_mix(uint64_t value)
{
    return value * 0x9e3779b97f4a7c15ULL;
}

/* Takes the next of `limit` ids, counting from 1; returns 0 once they are gone. */
static inline uint32_t glh_next_id(uint32_t *last, uint32_t limit)
{
    uint32_t id = GLH_LOAD(*last);
    while (id < limit)
        if (GLH_SWAP_IF(*last, &id, id + 1))
            return id + 1;
    return 0;
}

/* Entries of lists and hash chains start with this. They are never removed, so readers need no
 * lock. Two threads may add equal entries; both then serve. */
struct glh_link {
    void *next;
};

static inline void glh_push(struct glh_link *head, struct glh_link *entry)
{
    entry->next = GLH_LOAD(head->next);
    while (!GLH_SWAP_IF(head->next, &entry->next, (void *)entry)) {
    }
}

/* The same for a list that is linked by ids. */
static inline void glh_push_id(uint32_t *head, uint32_t *next, uint32_t id)
{
    *next = GLH_LOAD(*head);
    while (!GLH_SWAP_IF(*head, next, id)) {
    }
}

#define GLH_BUCKET(buckets, key)                                                                   \
    (&(buckets)[glh_mix(key) >> (64 - __builtin_ctzll(GLH_COUNT_OF(buckets)))])

// NOLINTBEGIN(bugprone-macro-parentheses): declares a variable
#define GLH_EACH_LINKED(type, item, head)                                                          \
    for (type *item = GLH_LOAD((head)->next); item; item = item->link.next)
// NOLINTEND(bugprone-macro-parentheses)
