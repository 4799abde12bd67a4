/* When a line arrives, given the level that the caches say it comes from. Prefetchers, walks of
 * the page table and other threads change only these times, and never a count. Times are ticks. */
#pragma once
#include "format/latencies.h"
#include "sim/model/hierarchy.h"

enum { GLH_RECENT_LINES = 1024, GLH_STREAMS = 64, GLH_STRIDES = 256, GLH_FRESH_PAGES = 256 };

enum { GLH_MOST_STEPS_AHEAD = 16 };

/* L3's `now` counts in units of this many ticks. */
enum { GLH_IDLE_TICKS = 1 << 16 };

struct glh_timed_access {
    uint64_t address;
    struct glh_outcome outcome;
    uint64_t stall; /* the result: how long it held up retirement */
};

struct glh_delays {
    const struct glh_latencies *machine;
    const struct glh_hierarchy *caches;
    uint64_t free_at[GLH_SIM_LEVELS], walker_free_at;
    struct {
        uint64_t line, arrival;
    } recent[GLH_RECENT_LINES];
    struct {
        uint64_t line;       /* the last miss in a page */
        uint32_t run, dense; /* how many close ones, and how many adjacent ones, led to it */
    } streams[GLH_STREAMS];
    struct {
        uint64_t address, step, run;
        uint64_t issued[GLH_MOST_STEPS_AHEAD]; /* of its last misses, by `run` */
    } strides[GLH_STRIDES];
    struct {
        uint64_t page, clock;
    } fresh[GLH_FRESH_PAGES];
    struct glh_far_cache physical_l2; /* sees only the misses that are timed */

    uint32_t thread, turn;            /* a turn lasts until another thread runs */
    struct glh_written_line *written; /* NULL until there is a second thread */
};

/* One instruction's request for a line. */
struct glh_line_request {
    uint64_t instruction; /* any number that tells it from others */
    uint64_t dispatched, issued;
    uint64_t oldest; /* when all instructions before it have retired */
    bool writes;
};

/* `delays` is zeroed, and borrows the other two. */
void glh_delays_init(struct glh_delays *delays, const struct glh_latencies *machine,
                     const struct glh_hierarchy *caches);

uint64_t glh_delays_arrival(struct glh_delays *delays, const struct glh_timed_access *access,
                            struct glh_line_request request);

/* The kernel has just filled this address's page, and so left it in the cache. */
void glh_delays_note_fault(struct glh_delays *delays, uint64_t address);

void glh_delays_switch_thread(struct glh_delays *delays, uint32_t thread);

static inline uint64_t glh_later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}
