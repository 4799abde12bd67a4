/* What each change would do to the whole program. */
#pragma once
#include "format/tables.h"
#include "report/analysis/compare/whatif/plan.h"

struct glh_layout_result {
    uint64_t levels[GLH_SIM_LEVELS]; /* accesses, by the level that served them */
    uint64_t tlb_misses, page_faults;
    double seconds; /* of CPU time, in the model */
};

enum glh_effect { GLH_GAINS, GLH_GAINS_NOTHING, GLH_LOSES };

/* As JSON has it: "gain", "none" or "loss". */
const char *glh_effect_name(enum glh_effect effect);

struct glh_prediction {
    const glh_relayout *change;
    GArray *objects; /* struct glh_changed_object, costliest first */
    struct glh_layout_result result;
    double low, likely, high; /* the speed-up */
    enum glh_effect effect;
    bool is_untried; /* no access of the object could be moved */
    double share;    /* the objects' part of the present time */
    char *doubt;     /* a sentence, or NULL */
};

typedef struct glh_whatif {
    const glh_profile *profile;
    struct glh_layout_result present;
    GArray *predictions; /* struct glh_prediction, in the order of the changes */
    bool is_part;        /* only a phase or a window was simulated */
} glh_whatif;

/* Borrows `changes` and `profile`, which is of the simulation that tried them. Fails if one of them
 * did not apply. */
glh_whatif *glh_whatif_new(const GPtrArray *changes, const glh_profile *profile, GError **error);
void glh_whatif_free(glh_whatif *whatif);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_whatif, glh_whatif_free)

/* Puts the greatest gain first. */
void glh_whatif_rank(glh_whatif *whatif);

/* The accesses that a level did not serve, nor any nearer one. */
uint64_t glh_misses_of(const struct glh_layout_result *result, enum glh_sim_level level);
