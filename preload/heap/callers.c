#include "preload/heap/callers.h"

#include "preload/heap/tallies.h"
#include "preload/process.h"
#include "preload/sample/signal.h"

struct glh_node *glh_stack_of_call(struct glh_thread_state *thread, const struct glh_call *call)
{
    struct glh_walk walk = {.registers = glh_caller_registers(call),
                            .window = &thread->window,
                            .pc_slot = (uintptr_t)&call->return_address,
                            .saved_bp_slot = (uintptr_t)&call->bp};
    struct glh_trail *trail = &thread->trail;
    trail->count = 0;
    trail->is_whole = glh_window_admit(&thread->window, (uintptr_t)call);
    struct glh_node *stack = NULL;
    for (uint64_t depth = 0;;) {
        struct glh_node *inner = stack;
        glh_trail_add(trail, call, walk.bp_slot, true, inner);
        glh_trail_add(trail, call, walk.cfa_slot, true, inner);
        glh_trail_add(trail, call, walk.pc_slot, false, inner);
        const struct glh_rule *rule = glh_stack_extend(&stack, walk.registers.pc, false);
        trail->is_whole &= stack != inner;
        depth += stack != inner;
        if (!rule || depth == glh_process.settings.depth || rule->cfa.base == GLH_BASE_NONE)
            return stack;
        if (!glh_walk_step(&walk, rule)) {
            trail->is_whole = false;
            return stack;
        }
    }
}

static struct glh_known_owner *owner_by_walking(struct glh_thread_state *thread,
                                                const struct glh_call *call, enum glh_origin origin)
{
    glh_signal_keep_if_threaded();
    struct glh_node *stack = glh_stack_of_call(thread, call);
    struct glh_known_owner *owner = glh_owner_for(stack, NULL, origin);
    if (owner && owner->stack == stack)
        glh_path_offer(&thread->trail, owner);
    return owner;
}

struct glh_known_owner *glh_owner_of_call(struct glh_thread_state *thread,
                                          const struct glh_call *call, enum glh_origin origin)
{
    const struct glh_path *path = glh_path_find(call, &thread->window);
    if (!path)
        return owner_by_walking(thread, call, origin);
    struct glh_known_owner *owner = path->owner;
    if (owner->origin != origin || owner->made_in != glh_process.generation)
        owner = glh_owner_for(owner->stack, NULL, origin);
    struct glh_tally *tally = owner ? glh_make_own_tally(thread, owner) : NULL;
    if (tally)
        glh_hint_add(&thread->hints, call, path, tally, origin);
    return owner;
}
