/* Call stacks as source locations, shared between recordings. */
#include "report/analysis/build/builder.h"

const struct glh_part_frame *glh_part_stack(struct glh_part *part, uint32_t id)
{
    struct glh_part_frame *known = glh_index_get(part->frames, GLH_KEY(id));
    if (known->stack || id == 0)
        return known;
    const struct glh_frame *frames[GLH_MAX_DEPTH];
    size_t depth = glh_recording_stack(part->recording, id, frames);
    for (size_t i = 0; i < depth; i++) {
        struct glh_stack link = {glh_symbols_frame(part->symbols, frames[i]), known->stack};
        struct glh_stack *stack =
            glh_index_get(part->builder->stacks, GLH_KEY(link.call, link.inner));
        *stack = link;
        known->stack = stack;
        if (!known->user_call)
            known->user_call = glh_own_line(link.call);
    }
    return known;
}

static void append_inlined(const struct glh_location *location, GPtrArray *locations)
{
    for (; location; location = location->caller)
        g_ptr_array_add(locations, (void *)location);
}

static void append_calls(const struct glh_stack *stack, GPtrArray *locations)
{
    if (!stack)
        return;
    append_calls(stack->inner, locations);
    append_inlined(stack->call, locations);
}

void glh_stack_expand(const struct glh_location *leaf, const struct glh_stack *stack,
                      GPtrArray *locations)
{
    append_inlined(leaf, locations);
    append_calls(stack, locations);
}

const struct glh_location *glh_own_line(const struct glh_location *location)
{
    const struct glh_location *own = glh_location_of_user(location);
    return own->is_system ? NULL : own;
}
