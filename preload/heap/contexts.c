#include "preload/heap/contexts.h"

#include "preload/core/output.h"
#include "preload/core/state.h"

enum {
    FILE_BYTES_A_CONTEXT = 512,
    MAX_CONTEXTS = 1 << 19,
    SHORT_DEPTH = 4,
    STACKLESS_CONTEXTS = 16
};

static uint32_t stackless;
static struct glh_sparse by_id;
static uint32_t last_context, inherited;

void glh_contexts_start(void)
{
    inherited = last_context;
}

uint32_t glh_last_context_id(void)
{
    return GLH_LOAD(last_context);
}

struct glh_context *glh_context_with_id(uint32_t id)
{
    struct glh_context **entry =
        !id || id >> GLH_CONTEXT_BITS ? NULL : glh_sparse_find(&by_id, id, sizeof *entry);
    return entry ? GLH_LOAD(*entry) : NULL;
}

bool glh_context_write(struct glh_context *context)
{
    if (GLH_LOAD(context->written_in) == glh_process.generation)
        return true;
    struct glh_owner record = {context->id, glh_stack_id(context->stack),
                               glh_name_id(context->name), context->origin};
    if (!glh_write(&glh_output.writer, GLH_CHUNK_OWNERS, &record))
        return false;
    GLH_STORE(context->written_in, glh_process.generation);
    return true;
}

static uint32_t take_id(const struct glh_stack_node *stack)
{
    uint32_t limit = (uint32_t)GLH_MIN(glh_output.bytes / FILE_BYTES_A_CONTEXT, MAX_CONTEXTS);
    if (stack && !glh_writer_has_room(&glh_output.writer))
        return 0;
    if (stack)
        limit = glh_share_for_depth(limit - STACKLESS_CONTEXTS, stack->depth);
    return glh_next_id(&last_context, GLH_MIN(inherited + limit, GLH_ALLOCATORS_OWN - 1));
}

static struct glh_context *find_or_add(struct glh_stack_node *stack, struct glh_name *name,
                                       enum glh_origin origin)
{
    uint32_t *list = stack ? &stack->contexts : &stackless;
    for (struct glh_context *context = glh_context_with_id(GLH_LOAD(*list)); context;
         context = glh_context_with_id(context->next))
        if (context->name == name && context->origin == origin &&
            context->made_in == glh_process.generation)
            return context;
    uint32_t id = take_id(stack);
    struct glh_context **entry =
        id ? glh_sparse_make(&by_id, GLH_ADDRESS_BITS - GLH_CONTEXT_BITS, id, sizeof *entry) : NULL;
    struct glh_context *context = entry ? glh_allocate(sizeof *context) : NULL;
    if (!context)
        return NULL;
    *context = (struct glh_context){.stack = stack,
                                    .name = name,
                                    .id = id,
                                    .made_in = glh_process.generation,
                                    .origin = origin};
    if (!glh_context_write(context))
        return NULL;
    GLH_STORE(*entry, context);
    glh_push_id(list, &context->next, id);
    return context;
}

struct glh_context *glh_context_for(struct glh_stack_node *stack, struct glh_name *name,
                                    enum glh_origin origin)
{
    struct glh_context *context = find_or_add(stack, name, origin);
    if (context || !stack)
        return context;
    glh_count(GLH_LOST_STACKS, 1);
    while (!context && stack) {
        stack = glh_inner_node(stack);
        if (!stack || stack->depth <= SHORT_DEPTH)
            context = find_or_add(stack, name, origin);
    }
    return context;
}

void glh_announce_block(struct glh_live_block block, enum glh_layer layer)
{
    const struct glh_context *context =
        glh_process.extras & GLH_SIMULATED ? glh_context_with_id(block.context) : NULL;
    if (context)
        glh_tell_simulator(GLH_REQUEST_BLOCK_ADD, block.start, block.bytes, block.context,
                           layer | (unsigned)context->origin << 8,
                           context->name ? (uintptr_t)context->name->text : 0);
}
