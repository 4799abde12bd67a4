/* Steps through a call stack, reading only memory that is known to be there. */
#pragma once
#include "preload/core/thread_tables.h"
#include "preload/unwind/rules.h"
#include "sampler/sample.h"

/* The top page of the calling thread's own stack, which stays mapped while the thread lives.
 * `bytes` is its size, or 0 if that is not known. */
struct glh_stack_window glh_own_stack_window(size_t bytes);

GLH_INLINE bool glh_window_holds(const struct glh_stack_window *window, uintptr_t address)
{
    return address - window->low < window->high - window->low;
}

struct glh_walk {
    struct glh_registers registers;
    struct glh_stack_window *window; /* of the thread's own stack */
    struct glh_stack_window other;   /* of a fiber's, which anyone may unmap before the next walk */
    const struct glh_stack_copy *copy; /* read in place of the stack, unless NULL */
    /* What the last step read, for heap/stack_cache.c; 0 for what it did not. */
    uintptr_t pc_slot, cfa_slot, fp_slot;
    uintptr_t saved_fp_slot; /* where registers.fp came from */
};

/* Whether the word at the address can be read. */
bool glh_walk_can_read(struct glh_walk *walk, uintptr_t address);

/* The frame's CFA, if its rule gives that without reading memory; or 0. */
uintptr_t glh_frame_end(const struct glh_walk *walk, const struct glh_rule *rule);

/* Moves to the caller's frame; false if there is none, or it cannot be read. */
bool glh_walk_step(struct glh_walk *walk, const struct glh_rule *rule);

/* The same for the usual frame on the thread's own stack; false, having done nothing, for another.
 */
GLH_INLINE bool glh_walk_step_briefly(struct glh_walk *walk, struct glh_brief_rule rule)
{
    uintptr_t sp = walk->registers.sp, base = rule.is_fp_based ? walk->registers.fp : sp;
    const uintptr_t *cfa = (const uintptr_t *)base + rule.frame_words;
    if (sp < walk->window->low || base < sp || base % sizeof sp || base >= walk->window->high ||
        (uintptr_t)cfa > walk->window->high)
        return false;
    walk->cfa_slot = 0;
    walk->fp_slot = rule.is_fp_based ? walk->saved_fp_slot : 0;
    walk->pc_slot = (uintptr_t)(cfa - 1);
    walk->registers.pc = cfa[-1];
    walk->registers.sp = (uintptr_t)cfa;
    if (rule.fp_words) {
        walk->saved_fp_slot = (uintptr_t)(cfa - rule.fp_words);
        walk->registers.fp = *(cfa - rule.fp_words);
    }
    return true;
}
