#include "preload/heap/callers.h"

#include "preload/core/signal.h"
#include "preload/core/state.h"
#include "preload/heap/counters.h"
#include "preload/heap/signatures.h"
#include "preload/heap/stack_cache.h"
#include "preload/unwind/walk.h"

/* Few fibers mark their outermost frame, so a walk's last word may come from a neighbour's page.
 * The cache must not check it, since that page can be unmapped while the fiber lives. */
static bool may_be_past_fiber(const struct glh_thread_state *thread, uintptr_t inner_slot,
                              uintptr_t slot)
{
    return glh_page_down(slot) != glh_page_down(inner_slot) &&
           !glh_window_holds(&thread->window, slot);
}

/* Notes the word at `slot`, unless that is 0. Returns the new count. */
GLH_INLINE uint32_t add_check(struct glh_trace *trace, uint32_t count,
                              const struct glh_hook_frame *call, uintptr_t slot)
{
    if (!slot)
        return count;
    uintptr_t word = (slot - (uintptr_t)call) / sizeof slot;
    if (GLH_UNLIKELY(word > UINT16_MAX || count == GLH_MAX_CHECKS)) {
        trace->is_decisive = false;
        return count;
    }
    trace->checks[count] = (uint16_t)word;
    return count + 1;
}

/* By way of a copy, so that the usual walk can stay in registers. */
GLH_INLINE bool step_fully(struct glh_walk *walk, const struct glh_rule *rule)
{
    struct glh_walk copy = *walk;
    bool has_caller = glh_walk_step(&copy, rule);
    *walk = copy;
    return has_caller;
}

static struct glh_trace *trace_call(struct glh_thread_state *thread,
                                    const struct glh_hook_frame *call, uint64_t most_frames)
{
    struct glh_walk walk = {.registers = glh_caller_registers(call),
                            .window = &thread->window,
                            .pc_slot = (uintptr_t)&call->return_address,
                            .saved_fp_slot = (uintptr_t)&call->fp};
    struct glh_trace *trace = &thread->trace;
    trace->is_decisive = true;
    uint32_t depth = 0, count = 0;
    for (uintptr_t inner_slot = walk.pc_slot;;) {
        uintptr_t pc = walk.registers.pc, slot = walk.pc_slot;
        uint32_t inner_depth = depth, inner_count = count;
        count = add_check(trace, count, call, walk.fp_slot);
        count = add_check(trace, count, call, walk.cfa_slot);
        count = add_check(trace, count, call, slot);
        struct glh_brief_rule brief;
        if (GLH_LIKELY(glh_brief_rule_for(pc, &brief)) &&
            (depth + 1 == most_frames || glh_walk_step_briefly(&walk, brief))) {
            trace->frames[depth++] = pc;
        } else {
            const struct glh_rule *rule = glh_rule_for(pc);
            if (rule && !glh_is_our_code(pc)) {
                trace->frames[depth++] = pc;
                glh_keep_brief_rule(rule);
            }
            /* A wrong unwind table fails every time, so the cache may end the stack there too. */
            if (!rule || !rule->cfa.base || (depth < most_frames && !step_fully(&walk, rule))) {
                if (may_be_past_fiber(thread, inner_slot, slot))
                    depth = inner_depth, count = inner_count;
                break;
            }
        }
        if (depth == most_frames)
            break;
        inner_slot = slot;
    }
    trace->depth = depth;
    trace->check_count = count;
    return trace;
}

/* It is shorter than the trace if a table is full. */
static uint32_t stack_of(struct glh_trace *trace)
{
    unsigned depth = 0;
    for (const struct glh_rule *rule;
         depth < trace->depth && (rule = glh_rule_for(trace->frames[depth]));)
        trace->rules[depth++] = rule->id;
    return glh_stack_of(trace->rules, depth, false);
}

uint32_t glh_stack_of_call(struct glh_thread_state *thread, const struct glh_hook_frame *call)
{
    return stack_of(trace_call(thread, call, glh_process.settings.depth));
}

static struct glh_context *context_of(struct glh_thread_state *thread, struct glh_trace *trace,
                                      enum glh_origin origin)
{
    uint64_t signature = origin;
    for (uint32_t i = 0; i < trace->depth; i++)
        signature = glh_signature_with(signature, trace->frames[i]);
    uint32_t guess = glh_signature_guess(signature);
    __builtin_prefetch(glh_own_counters(thread, guess), 1);
    struct glh_context *context = glh_signature_confirm(signature, guess);
    if (context)
        return context;
    glh_signal_keep_if_threaded();
    context = glh_context_for(stack_of(trace), NULL, origin);
    if (context && context->stack && glh_stack_depth(context->stack) == trace->depth)
        glh_signature_keep(signature, context);
    return context;
}

struct glh_context *glh_context_of_call(struct glh_thread_state *thread,
                                        const struct glh_hook_frame *call, enum glh_origin origin,
                                        bool is_short)
{
    uint64_t key = glh_stack_cache_key(call, origin, is_short, GLH_LOAD(glh_process.cache_epoch));
    uint64_t depth = glh_process.settings.depth;
    struct glh_trace *trace =
        trace_call(thread, call, is_short ? GLH_MIN(depth, GLH_SHORT_STACK_DEPTH) : depth);
    struct glh_context *context = context_of(thread, trace, origin);
    /* Most stacks are seen once only, and are not worth a place in the cache. */
    if (context && context->was_walked)
        glh_stack_cache_add(&thread->stack_cache, call, key, trace, context->id);
    else if (context)
        context->was_walked = true;
    return context;
}
