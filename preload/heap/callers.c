#include "preload/heap/callers.h"

#include "preload/core/signal.h"
#include "preload/core/state.h"
#include "preload/heap/counters.h"
#include "preload/heap/stack_cache.h"

/* Most stacks are seen once only, and are not worth the memory of a signature. */
enum { WALKS_BEFORE_CACHING = 1 };

static struct glh_walk walk_from(struct glh_thread_state *thread, const struct glh_hook_frame *call)
{
    return (struct glh_walk){.registers = glh_caller_registers(call),
                             .window = &thread->window,
                             .pc_slot = (uintptr_t)&call->return_address,
                             .saved_fp_slot = (uintptr_t)&call->fp};
}

/* Few fibers mark their outermost frame, so a walk's last word may come from a neighbour's page.
 * The cache must not check it, since that page can be unmapped while the fiber lives. */
static bool may_be_past_fiber(const struct glh_thread_state *thread, uintptr_t inner_slot,
                              uintptr_t slot)
{
    return glh_page_down(slot) != glh_page_down(inner_slot) &&
           !glh_window_holds(&thread->window, slot);
}

struct glh_stack_node *glh_stack_of_call(struct glh_thread_state *thread,
                                         const struct glh_hook_frame *call, uint64_t most_frames)
{
    struct glh_walk walk = walk_from(thread, call);
    struct glh_draft_signature *draft = &thread->draft;
    draft->count = 0;
    draft->is_decisive = draft->is_whole = true;
    struct glh_stack_node *stack = NULL;
    for (uintptr_t depth = 0, inner_slot = walk.pc_slot;;) {
        struct glh_stack_node *inner = stack;
        uintptr_t slot = walk.pc_slot;
        uint32_t inner_checks = draft->count;
        glh_draft_add(draft, call, walk.fp_slot, true, inner);
        glh_draft_add(draft, call, walk.cfa_slot, true, inner);
        glh_draft_add(draft, call, slot, false, inner);
        const struct glh_rule *rule = glh_stack_extend(&stack, walk.registers.pc, false);
        draft->is_whole &= stack != inner;
        depth += stack != inner;
        if (rule && rule->cfa.base != GLH_BASE_NONE) {
            if (depth == most_frames)
                return stack;
            if (glh_walk_step_plainly(&walk, rule) || glh_walk_step(&walk, rule)) {
                inner_slot = slot;
                continue;
            }
            /* A wrong unwind table fails here every time, so the cache may end the stack too. */
            draft->is_whole = false;
        }
        if (!may_be_past_fiber(thread, inner_slot, slot))
            return stack;
        draft->count = inner_checks;
        draft->is_whole = false;
        return inner;
    }
}

static void cache(struct glh_thread_state *thread, const struct glh_hook_frame *call, uint64_t key,
                  struct glh_context *context, const struct glh_check *checks, uint32_t count)
{
    glh_stack_cache_add(&thread->stack_cache, call, key, checks, count, context->id,
                        glh_make_own_counters(thread, context));
}

static struct glh_context *context_by_walking(struct glh_thread_state *thread,
                                              const struct glh_hook_frame *call,
                                              enum glh_origin origin, bool is_short)
{
    glh_signal_keep_if_threaded();
    uint64_t key = glh_stack_cache_key(call, origin, is_short, GLH_LOAD(glh_process.cache_epoch));
    uint64_t depth = glh_process.settings.depth;
    struct glh_stack_node *stack =
        glh_stack_of_call(thread, call, is_short ? GLH_MIN(depth, GLH_SHORT_STACK_DEPTH) : depth);
    struct glh_context *context = glh_context_for(stack, NULL, origin);
    if (!context)
        return NULL;
    if (context->walks < UINT8_MAX)
        context->walks++;
    const struct glh_draft_signature *draft = &thread->draft;
    if (!draft->is_decisive ||
        (is_short ? !glh_context_is_busy(context) : context->walks <= WALKS_BEFORE_CACHING))
        return context;
    if (!is_short && draft->is_whole && context->stack == stack)
        glh_signature_keep(draft, context);
    cache(thread, call, key, context, draft->checks, draft->count);
    return context;
}

struct glh_context *glh_context_of_call(struct glh_thread_state *thread,
                                        const struct glh_hook_frame *call, enum glh_origin origin)
{
    uint64_t key = glh_stack_cache_key(call, origin, false, GLH_LOAD(glh_process.cache_epoch));
    struct glh_walk walk = walk_from(thread, call);
    const struct glh_signature *signature = glh_signature_find(call, &walk);
    if (!signature)
        return context_by_walking(thread, call, origin, false);
    struct glh_context *context = signature->context;
    if (context->origin != origin || context->made_in != glh_process.generation)
        context = glh_context_for(context->stack, NULL, origin);
    if (context)
        cache(thread, call, key, context, signature->checks, signature->count);
    return context;
}

struct glh_context *glh_short_context_of_call(struct glh_thread_state *thread,
                                              const struct glh_hook_frame *call,
                                              enum glh_origin origin)
{
    return context_by_walking(thread, call, origin, true);
}
