/* The verdict of `diff --fail-above`. */
#pragma once
#include "report/analysis/compare/diff.h"

enum glh_verdict {
    GLH_GATE_PASSED,
    GLH_GATE_UNSURE, /* it rose by more than the limit, but by no more than the noise */
    GLH_GATE_FAILED,
    GLH_GATE_NO_VERDICT,
};

typedef struct glh_gate {
    double limit_percent;
    enum glh_verdict verdict;
    enum glh_quantity quantity; /* that was judged */

    /* With no verdict: the run that is the cause, the cause as a line, and its gap or NULL. */
    const glh_profile *lacking;
    char *cause;
    const struct glh_gap *gap;

    /* With a failure: what accounts for most of the rise. */
    GPtrArray *culprits; /* struct glh_change */
    enum glh_quantity culprits_by;
    bool blames_kernel;
} glh_gate;

/* On the cost, a measured run is judged by all its CPU time where that is known. */
glh_gate glh_gate_judge(const glh_diff *diff, enum glh_quantity on, double limit_percent);
void glh_gate_clear(glh_gate *gate);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glh_gate, glh_gate_clear)
