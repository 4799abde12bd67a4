#include "preload/heap/callers.h"

#include "preload/core/signal.h"
#include "preload/core/state.h"
#include "preload/heap/counters.h"
#include "preload/heap/stack_cache.h"

struct glh_stack_node *glh_stack_of_call(struct glh_thread_state *thread,
                                         const struct glh_hook_frame *call)
{
    struct glh_walk walk = {.registers = glh_caller_registers(call),
                            .window = &thread->window,
                            .pc_slot = (uintptr_t)&call->return_address,
                            .saved_fp_slot = (uintptr_t)&call->fp};
    struct glh_draft_signature *draft = &thread->draft;
    draft->count = 0;
    draft->is_whole = glh_window_admit(&thread->window, (uintptr_t)call);
    struct glh_stack_node *stack = NULL;
    for (uint64_t depth = 0;;) {
        struct glh_stack_node *inner = stack;
        glh_draft_add(draft, call, walk.fp_slot, true, inner);
        glh_draft_add(draft, call, walk.cfa_slot, true, inner);
        glh_draft_add(draft, call, walk.pc_slot, false, inner);
        const struct glh_rule *rule = glh_stack_extend(&stack, walk.registers.pc, false);
        draft->is_whole &= stack != inner;
        depth += stack != inner;
        if (!rule || depth == glh_process.settings.depth || rule->cfa.base == GLH_BASE_NONE)
            return stack;
        if (!glh_walk_step(&walk, rule)) {
            draft->is_whole = false;
            return stack;
        }
    }
}

static struct glh_context *context_by_walking(struct glh_thread_state *thread,
                                              const struct glh_hook_frame *call,
                                              enum glh_origin origin)
{
    glh_signal_keep_if_threaded();
    struct glh_stack_node *stack = glh_stack_of_call(thread, call);
    struct glh_context *context = glh_context_for(stack, NULL, origin);
    if (context && context->stack == stack)
        glh_signature_offer(&thread->draft, context);
    return context;
}

struct glh_context *glh_context_of_call(struct glh_thread_state *thread,
                                        const struct glh_hook_frame *call, enum glh_origin origin)
{
    const struct glh_signature *signature = glh_signature_find(call, &thread->window);
    if (!signature)
        return context_by_walking(thread, call, origin);
    struct glh_context *context = signature->context;
    if (context->origin != origin || context->made_in != glh_process.generation)
        context = glh_context_for(context->stack, NULL, origin);
    struct glh_tally *counters = context ? glh_make_own_counters(thread, context) : NULL;
    if (counters)
        glh_stack_cache_add(&thread->stack_cache, call, signature, counters, origin);
    return context;
}

void glh_cached_stacks_review(void)
{
    glh_signatures_review();
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads)
        glh_stack_cache_clear(&thread->stack_cache);
}
