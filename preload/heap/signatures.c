#include "preload/heap/signatures.h"

#include "preload/core/memory.h"
#include "preload/heap/contexts.h"

static bool is_loaded(struct glh_signature *signature)
{
    uint32_t unloads = GLH_LOAD(glh_module_unloads);
    if (GLH_LIKELY(signature->checked_at == unloads))
        return true;
    for (const struct glh_stack_node *node = signature->context->stack; node; node = node->inner)
        if (node->rule->module->unloaded)
            return false;
    signature->checked_at = unloads;
    return true;
}

/* The index of the first check from `at` on that fails, or the count; UINT32_MAX if it cannot be
 * read. */
static uint32_t first_failure(const struct glh_signature *signature,
                              const struct glh_hook_frame *call, struct glh_walk *walk, uint32_t at)
{
    uintptr_t frame = (uintptr_t)call;
    bool is_safe = frame >= walk->window->low && frame + signature->span < walk->window->high;
    for (const struct glh_check *check = signature->checks + at; at < signature->count;
         at++, check++) {
        if (!is_safe && !glh_walk_can_read(walk, frame + check->offset))
            return UINT32_MAX;
        if (glh_checked_word(check, call) != check->value + (check->is_pointer ? frame : 0))
            break;
    }
    return at;
}

const struct glh_signature *glh_signature_find(const struct glh_hook_frame *call,
                                               struct glh_walk *walk)
{
    const struct glh_stack_node *node = glh_node_find(NULL, call->return_address);
    /* Where the stack stops matching a signature, go on with one that has the frame found there. */
    for (uint32_t known = 0;;) {
        struct glh_signature *signature = node ? GLH_LOAD(node->signature) : NULL;
        if (!signature || !is_loaded(signature))
            return NULL;
        /* The same frames can have other sizes in this one, if they use frame pointers. */
        uint32_t at = first_failure(signature, call, walk, signature->has_pointers ? 0 : known);
        if (at == signature->count)
            return signature;
        if (at == UINT32_MAX || at <= known || signature->checks[at].is_pointer)
            return NULL;
        node = glh_node_find(signature->inner_frames[at],
                             glh_checked_word(&signature->checks[at], call));
        known = at;
    }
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
        signature->has_pointers |= draft->checks[i].is_pointer;
        inner_frames[i] = draft->inner_frames[i];
    }
    return signature;
}

void glh_signature_keep(const struct glh_draft_signature *draft, struct glh_context *context)
{
    if (!context->signature)
        GLH_STORE(context->signature, signature_from(draft, context));
    for (struct glh_stack_node *node = context->stack; node && context->signature;
         node = node->inner)
        if (!node->signature || !is_loaded(node->signature))
            GLH_STORE(node->signature, context->signature);
}
