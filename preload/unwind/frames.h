/* The call stacks seen so far, as a tree that grows from the innermost frame outwards. */
#pragma once
#include "preload/unwind/rules.h"

/* A compiler has 300,000 of these, so they refer to each other by id, with 0 for none. */
struct glh_stack_node {
    const struct glh_rule *rule;
    uint32_t id : 24, depth : 8;
    uint32_t inner;
    uint32_t first_outer; /* most frames have one caller, which then needs no hashing */
    uint32_t next;        /* in its bucket */
    uint32_t contexts;    /* the list of those whose stack this is */
    uint32_t written_in;  /* the generation */
};

/* NULL for an innermost frame. */
struct glh_stack_node *glh_inner_node(const struct glh_stack_node *node);

/* As glh_push, for a list that is linked by ids. */
static inline void glh_push_id(uint32_t *head, uint32_t *next, uint32_t id)
{
    *next = GLH_LOAD(*head);
    while (!GLH_SWAP_IF(*head, next, id)) {
    }
}

/* Finds or adds the frame. NULL if the table has no room for it. */
struct glh_stack_node *glh_node_add(struct glh_stack_node *inner, const struct glh_rule *rule,
                                    bool for_sample);

/* Adds the frame at `pc` to the stack, unless it is ours. Returns its rule, or NULL at the end. */
const struct glh_rule *glh_stack_extend(struct glh_stack_node **stack, uintptr_t pc,
                                        bool for_sample);

/* The stack's id in this process's recording; 0 for NULL. */
uint32_t glh_stack_id(struct glh_stack_node *outermost);

/* How much of a table a stack may fill. The rest is kept for shorter ones, so that a call site that
 * is first used late in a run still gets its name. */
static inline uint32_t glh_share_for_depth(uint32_t table, unsigned depth)
{
    return table / 32 * (depth > 4 ? 22 : depth > 2 ? 27 : depth > 1 ? 30 : 32);
}
