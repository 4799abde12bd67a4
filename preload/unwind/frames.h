/* The call stacks seen so far, as a tree that grows from the innermost frame outwards. A stack is
 * the id of its outermost frame, here as in the recording, and 0 is the empty one. */
#pragma once
#include "preload/unwind/rules.h"

/* Finds or adds the stack whose frames have these rules, the innermost first. It is cut short,
 * which is counted, if the table has no room. */
uint32_t glh_stack_of(const uint32_t *rules, unsigned depth, bool for_sample);

unsigned glh_stack_depth(uint32_t stack);

/* The stack without its outermost frame. */
uint32_t glh_inner_stack(uint32_t stack);

const struct glh_rule *glh_outermost_rule(uint32_t stack);

/* The head of a list that heap/contexts.c keeps. Stacks that were added together share one. */
uint32_t *glh_stack_contexts(uint32_t stack);

/* Makes sure that this process's recording has the stack, and returns as much of it as it has. */
uint32_t glh_stack_write(uint32_t stack);

/* How much of a table a stack may fill. The rest is kept for shorter ones, so that a call site that
 * is first used late in a run still gets its name. */
static inline uint32_t glh_share_for_depth(uint32_t table, unsigned depth)
{
    return table / 32 * (depth > 4 ? 22 : depth > 2 ? 27 : depth > 1 ? 30 : 32);
}
