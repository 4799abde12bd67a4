/* Exact counts for each owner, kept in the recording itself. A thread has tallies of its own, which
 * need no atomics; when those would crowd the file, threads share one for each owner. */
#pragma once
#include "preload/core/output.h"
#include "preload/heap/owners.h"
#include "preload/thread.h"

/* The thread's own tally for an owner, if it has one. */
GLH_INLINE struct glh_tally *glh_own_tally(const struct glh_thread_state *thread, uint32_t owner)
{
    struct glh_tally **page = thread->tally_pages[owner >> GLH_TALLY_PAGE_BITS];
    return GLH_LIKELY(page) ? page[owner % (1 << GLH_TALLY_PAGE_BITS)] : NULL;
}

/* As glh_own_tally, but makes it if there is room. */
struct glh_tally *glh_make_own_tally(struct glh_thread_state *thread,
                                     struct glh_known_owner *owner);

/* The recording's peak_epoch, or one less while a new peak is being noted. */
extern GLH_PRIVATE uint32_t glh_peak_epoch;

/* Before the first change since the heap's peak, notes what the tally held then. */
GLH_INLINE void glh_tally_keep_peak(struct glh_tally *tally)
{
    uint32_t epoch = __atomic_load_n(&glh_peak_epoch, __ATOMIC_RELAXED);
    if (GLH_UNLIKELY(tally->peak_epoch != epoch)) {
        tally->bytes_at_peak = tally->bytes - tally->freed_bytes;
        tally->peak_epoch = epoch;
    }
}

GLH_INLINE void glh_tally_allocation(struct glh_tally *tally, uint64_t bytes)
{
    glh_tally_keep_peak(tally);
    tally->allocations++;
    tally->bytes += bytes;
    int64_t held = (int64_t)(tally->bytes - tally->freed_bytes);
    tally->most_bytes = (uint64_t)GLH_MAX(held, (int64_t)tally->most_bytes);
    if (GLH_UNLIKELY(bytes > tally->largest_block))
        tally->largest_block = bytes;
}

GLH_INLINE void glh_tally_free(struct glh_tally *tally, uint64_t bytes)
{
    glh_tally_keep_peak(tally);
    tally->frees++;
    tally->freed_bytes += bytes;
}

/* Adds to an owner's counts, modulo 2^64, in any tally that the thread (or NULL) can have.
 * False if the owner is inherited, and so not counted, or if there is no room. */
bool glh_tally_change(struct glh_thread_state *thread, uint32_t owner, int64_t allocations,
                      int64_t bytes, int64_t frees, int64_t freed_bytes);

void glh_tallies_start(void);

/* What the tallies hold now is what they held at the heap's peak. */
void glh_tallies_note_peak(void);

/* For heap.c: the tallies are numbered from 1. An entry may be NULL. */
uint32_t glh_tally_count(void);
const struct glh_tally *glh_tally_at(uint32_t number);
