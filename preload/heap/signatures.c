#include "preload/heap/signatures.h"

#include "preload/core/memory.h"
#include "preload/heap/contexts.h"

enum { WALKS_BEFORE_CACHING = 1 };

/* The index of the first check from `at` on that fails or lies past `reach`, or the count. */
static uint32_t first_failure(const struct glh_signature *signature,
                              const struct glh_hook_frame *call, uintptr_t reach, uint32_t at)
{
    for (const struct glh_check *check = signature->checks + at; at < signature->count;
         at++, check++)
        if (check->offset >= reach || glh_checked_word(check, call) !=
                                          check->value + (check->is_pointer ? (uintptr_t)call : 0))
            break;
    return at;
}

const struct glh_signature *glh_signature_find(const struct glh_hook_frame *call,
                                               const struct glh_stack_window *window)
{
    if ((uintptr_t)call < window->low || (uintptr_t)call >= window->high)
        return NULL;
    uintptr_t reach = window->high - (uintptr_t)call;
    const struct glh_stack_node *node = glh_node_find(NULL, call->return_address);
    /* Where the stack stops matching a signature, go on with one that has the frame found there. */
    for (uint32_t known = 0;;) {
        const struct glh_signature *signature = node ? GLH_LOAD(node->signature) : NULL;
        if (!signature || signature->is_retired)
            return NULL;
        uint32_t at = first_failure(signature, call, reach, known);
        if (at == signature->count)
            return signature;
        const struct glh_check *failed = &signature->checks[at];
        if (at == known || failed->is_pointer || failed->offset >= reach)
            return NULL;
        node = glh_node_find(signature->inner_frames[at], glh_checked_word(failed, call));
        known = at;
    }
}

void glh_draft_add(struct glh_draft_signature *draft, const struct glh_hook_frame *call,
                   uintptr_t slot, bool is_pointer, struct glh_stack_node *inner)
{
    if (!slot)
        return;
    uintptr_t offset = slot - (uintptr_t)call;
    draft->is_whole &= offset <= INT32_MAX && draft->count < GLH_MAX_CHECKS;
    if (!draft->is_whole)
        return;
    uintptr_t value = *(const uintptr_t *)slot - (is_pointer ? (uintptr_t)call : 0);
    draft->inner_frames[draft->count] = inner;
    draft->checks[draft->count++] = (struct glh_check){value, (uint32_t)offset, is_pointer};
}

static bool has_unloaded_code(const struct glh_stack_node *stack)
{
    while (stack && !stack->rule->module->unloaded)
        stack = stack->inner;
    return stack;
}

static struct glh_signature *signature_from(const struct glh_draft_signature *draft,
                                            struct glh_context *context)
{
    struct glh_signature *signature =
        glh_allocate(sizeof *signature +
                     draft->count * (sizeof *signature->checks + sizeof *signature->inner_frames));
    if (!signature)
        return NULL;
    struct glh_stack_node **inner_frames =
        (struct glh_stack_node **)(signature->checks + draft->count);
    *signature = (struct glh_signature){
        .count = (uint16_t)draft->count, .context = context, .inner_frames = inner_frames};
    for (uint32_t i = 0; i < draft->count; i++) {
        signature->checks[i] = draft->checks[i];
        signature->span = GLH_MAX(signature->span, draft->checks[i].offset);
        inner_frames[i] = draft->inner_frames[i];
    }
    return signature;
}

void glh_signature_offer(const struct glh_draft_signature *draft, struct glh_context *context)
{
    /* Most stacks are seen once only, and are not worth the memory. */
    if (!draft->is_whole || (context->walks < WALKS_BEFORE_CACHING && ++context->walks))
        return;
    if (!context->signature)
        GLH_STORE(context->signature, signature_from(draft, context));
    for (struct glh_stack_node *node = context->stack; node && context->signature;
         node = node->inner)
        if (!node->signature || node->signature->is_retired)
            GLH_STORE(node->signature, context->signature);
}

void glh_signatures_review(void)
{
    for (uint32_t id = glh_last_context_id(); id > 0; id--) {
        const struct glh_context *context = glh_context_with_id(id);
        struct glh_signature *signature =
            context ? (struct glh_signature *)GLH_LOAD(context->signature) : NULL;
        if (signature)
            GLH_STORE(signature->is_retired, has_unloaded_code(context->stack));
    }
}
