/* A measured profile beside a simulated one, object by object. */
#pragma once
#include "report/analysis/profile/profile.h"

/* Shares and ranks are among the program's data alone, since only a measurement has rows such as
 * "no memory access". The stacks are one row, as they are in a simulation. */
struct glh_standing {
    /* Never NULL. It is a stand-in, with the index UINT32_MAX, for the stacks and where the profile
     * lacks the object. */
    const glh_object *object;
    double share, margin;
    uint32_t rank; /* from 1; 0 with no cost */
};

struct glh_compared {
    const char *name, *label; /* as an object has them */
    struct glh_standing measured, simulated;
    /* Both NULL unless the shares differ by 5 points or more, and by more than the margin. */
    const char *reason;      /* "prefetched", "tlb", "contention", ... */
    const char *explanation; /* a sentence, with the evidence */
};

typedef struct glh_comparison {
    const glh_profile *measured, *simulated; /* borrowed */
    GArray *rows;                            /* struct glh_compared, by the larger share */
    double agreement;        /* the sum of the smaller of each row's shares: 1 if all are equal */
    double sampling_ceiling; /* what sampling error alone would leave of a perfect agreement */
    double measured_coverage, simulated_coverage; /* the rows' part of each profile's cost */
    GPtrArray *stand_ins;
    GStringChunk *text;
} glh_comparison;

/* Fails unless one is measured, one is simulated, and both are of one program. */
glh_comparison *glh_compare(const glh_profile *measured, const glh_profile *simulated,
                            GError **error);
void glh_comparison_free(glh_comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_comparison, glh_comparison_free)

/* For glh_compare: gives each row with a large difference the likeliest reason that its evidence
 * supports. */
void glh_explain_disagreements(glh_comparison *comparison);
