/* What the leak scans of a run found. The totals by object and for the whole heap are in the
 * profile, and leave out what is suppressed. */
#pragma once
#include "report/analysis/profile/index.h"
#include "report/analysis/profile/profile.h"
#include "report/analysis/profile/suppression.h"

/* The live blocks of one object that came from one call stack. */
struct glh_leak_source {
    glh_object *object;
    const struct glh_stack *stack;
    struct glh_leak_total totals[GLH_LEAK_KIND_COUNT];
    struct glh_leak_total held; /* the indirectly lost blocks that its lost ones lead to */
    enum glh_origin origin;
    glh_suppression *suppression; /* or NULL */
};

struct glh_unscanned {
    const struct glh_process *process;
    enum glh_scan_state state;
    bool is_excused; /* it called exec, and the new program is judged in its place */
};

/* A profile has one if any of its processes was asked to scan. */
struct glh_leak_scan {
    GPtrArray *sources; /* struct glh_leak_source with blocks other than reachable, worst first */
    GPtrArray *suppressions; /* glh_suppression, used or not, in the order given */
    struct glh_leak_total suppressed;
    GArray *unscanned; /* struct glh_unscanned */
    uint64_t loose_threads;

    /* Private. */
    glh_index *by_stack, *rows;
    GHashTable *states;
};

struct glh_part;
void glh_leaks_add(struct glh_part *part);

/* Applies the suppressions that the recording carries too. */
void glh_leaks_finish(glh_profile *profile);

/* Adds these patterns, and works the totals out again. */
void glh_leaks_suppress(glh_profile *profile, const GPtrArray *patterns);

/* "prog (process 12) was not scanned for leaks, because ...". A new string, with no full stop. */
char *glh_unscanned_text(const struct glh_unscanned *unscanned);

/* Lost and indirectly lost together. */
static inline struct glh_leak_total glh_leaked(const struct glh_leak_total *totals)
{
    return (struct glh_leak_total){totals[GLH_LEAK_LOST].bytes + totals[GLH_LEAK_INDIRECT].bytes,
                                   totals[GLH_LEAK_LOST].blocks + totals[GLH_LEAK_INDIRECT].blocks};
}
