/* How to step from a frame to its caller's. A rule is computed once for each address. */
#pragma once
#include "preload/unwind/modules.h"

enum glh_base { GLH_BASE_NONE, GLH_BASE_SP, GLH_BASE_FP, GLH_BASE_CFA };

/* A register plus an offset. */
struct glh_frame_address {
    int32_t offset;
    uint8_t base;
};

enum { GLH_RULE_BITS = 19 };

struct glh_rule {
    uint32_t id, next; /* in its bucket */
    uintptr_t pc;
    struct glh_loaded_module *module;
    struct glh_frame_address cfa; /* the caller's stack pointer; no base: the stack ends here */
    struct glh_frame_address return_address; /* where it is stored; no base: link register */
    struct glh_frame_address fp;             /* where it is stored; no base: it is unchanged */
    bool cfa_is_stored;                      /* at `cfa`: a realigned frame, or a signal's */
};

static inline bool glh_rule_is_signal(const struct glh_rule *rule)
{
    return rule->cfa_is_stored && rule->cfa.base == GLH_BASE_SP;
}

/* NULL for code in no module, and when no more can be computed. The thread must have a record. */
const struct glh_rule *glh_rule_for(uintptr_t pc);

const struct glh_rule *glh_rule_with_id(uint32_t id);

/* The usual rule again, in one word, so that a walk seldom leaves the processor's cache. The return
 * address is the frame's last word. */
struct glh_brief_rule {
    uint64_t frame_words : 12; /* from the base to the CFA; 0 if there is no brief rule */
    uint64_t fp_words : 4;     /* from the saved frame pointer to the CFA; 0 if it is unchanged */
    uint64_t is_fp_based : 1;
    uint64_t pc : GLH_ADDRESS_BITS;
};

extern GLH_PRIVATE struct glh_brief_rule glh_brief_rules[1 << 13];

GLH_INLINE struct glh_brief_rule *glh_brief_slot(uintptr_t pc)
{
    return &glh_brief_rules[pc % GLH_COUNT_OF(glh_brief_rules)];
}

/* False if glh_keep_brief_rule has not been given the address's rule lately. */
GLH_INLINE bool glh_brief_rule_for(uintptr_t pc, struct glh_brief_rule *brief)
{
    __atomic_load(glh_brief_slot(pc), brief, __ATOMIC_RELAXED);
    return brief->pc == pc && brief->frame_words;
}

void glh_keep_brief_rule(const struct glh_rule *rule);
void glh_forget_brief_rules(void);

/* Fills in a rule that has its pc and module. It stays empty, and so ends the stack, if the tables
 * are damaged or need a register other than the stack and frame pointers. */
bool glh_compute_rule(struct glh_rule *rule);

/* For code of which that returns false, since it has no unwind table: reads the code itself. Leaves
 * the rule empty if that shows no clear way to a return. */
void glh_infer_rule(struct glh_rule *rule);
