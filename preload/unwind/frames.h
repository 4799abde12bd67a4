/* The call stacks seen so far, as a tree that grows from the innermost frame outwards. */
#pragma once
#include "preload/unwind/rules.h"

struct glh_stack_node {
    struct glh_link link;
    uintptr_t pc;
    struct glh_stack_node *inner; /* NULL for an innermost frame */
    struct glh_stack_node
        *first_outer; /* most frames have one caller, which then needs no hashing */
    const struct glh_rule *rule;
    const struct glh_signature *signature; /* any whose stack begins with this one */
    uint32_t id;
    uint32_t written_in; /* the generation */
};

struct glh_stack_node *glh_node_find(const struct glh_stack_node *inner, uintptr_t pc);

/* Finds or adds the frame. NULL if the table is full. Samples leave the last quarter of it to
 * allocations. */
struct glh_stack_node *glh_node_add(struct glh_stack_node *inner, const struct glh_rule *rule,
                                    bool for_sample);

/* Adds the frame at `pc` to the stack, unless it is ours. Returns its rule, or NULL at the end. */
const struct glh_rule *glh_stack_extend(struct glh_stack_node **stack, uintptr_t pc,
                                        bool for_sample);

/* The stack's id in this process's recording; 0 for NULL. */
uint32_t glh_stack_id(struct glh_stack_node *outermost);
