#include "preload/heap/signatures.h"

#include "preload/core/index.h"

static struct glh_index contexts;

static uint64_t key_of(uint64_t signature)
{
    return signature >> (64 - GLH_INDEX_KEY_BITS);
}

/* Other code may since have come to the same addresses. */
static bool is_current(struct glh_context *context)
{
    uint32_t unloads = GLH_LOAD(glh_module_unloads);
    if (GLH_UNLIKELY(context->checked_at != unloads)) {
        for (uint32_t stack = context->stack; stack; stack = glh_inner_stack(stack))
            if (glh_outermost_rule(stack)->module->unloaded)
                return false;
        context->checked_at = unloads;
    }
    return context->made_in == glh_process.generation;
}

uint32_t glh_signature_guess(uint64_t signature)
{
    return glh_index_find(&contexts, key_of(signature));
}

struct glh_context *glh_signature_confirm(uint64_t signature, uint32_t guess)
{
    struct glh_context *context = glh_context_with_id(guess);
    return context && context->signature == signature && is_current(context) ? context : NULL;
}

void glh_signature_keep(uint64_t signature, struct glh_context *context)
{
    context->signature = signature;
    if (glh_index_has_room(&contexts))
        glh_index_put(&contexts, key_of(signature), context->id);
}
