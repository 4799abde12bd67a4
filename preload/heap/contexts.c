#include "preload/heap/contexts.h"

#include "preload/core/output.h"
#include "preload/core/paged.h"
#include "preload/core/state.h"

enum {
    FILE_BYTES_A_CONTEXT = 512,
    MAX_CONTEXTS = 1 << 19,
    SHORT_DEPTH = 4,
    STACKLESS_CONTEXTS = 16
};

static uint32_t stackless;
static GLH_PAGED(struct glh_context, contexts, GLH_CONTEXT_BITS, 9);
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
    struct glh_context *context =
        !id || id >> GLH_CONTEXT_BITS ? NULL : GLH_PAGED_FIND(contexts, id);
    return context && GLH_LOAD(context->id) ? context : NULL;
}

static bool write_owner(struct glh_context *context, uint32_t id)
{
    struct glh_owner record = {id, glh_stack_write(context->stack), glh_name_id(context->name),
                               context->origin};
    if (!glh_write(&glh_output.writer, GLH_CHUNK_OWNERS, &record))
        return false;
    GLH_STORE(context->written_in, glh_process.generation);
    return true;
}

bool glh_context_write(struct glh_context *context)
{
    return GLH_LOAD(context->written_in) == glh_process.generation ||
           write_owner(context, context->id);
}

static uint32_t take_id(uint32_t stack)
{
    uint32_t limit = (uint32_t)GLH_MIN(glh_output.bytes / FILE_BYTES_A_CONTEXT, MAX_CONTEXTS);
    if (stack && !glh_writer_has_room(&glh_output.writer))
        return 0;
    if (stack)
        limit = glh_share_for_depth(limit - STACKLESS_CONTEXTS, glh_stack_depth(stack));
    return glh_next_id(&last_context, GLH_MIN(inherited + limit, GLH_ALLOCATORS_OWN - 1));
}

static struct glh_context *find_or_add(uint32_t stack, struct glh_name *name,
                                       enum glh_origin origin)
{
    uint32_t *list = stack ? glh_stack_contexts(stack) : &stackless;
    for (struct glh_context *context = glh_context_with_id(GLH_LOAD(*list)); context;
         context = glh_context_with_id(context->next))
        if (context->stack == stack && context->name == name && context->origin == origin &&
            context->made_in == glh_process.generation)
            return context;
    uint32_t id = take_id(stack);
    struct glh_context *context = id ? GLH_PAGED_MAKE(contexts, id) : NULL;
    if (!context)
        return NULL;
    *context = (struct glh_context){
        .made_in = glh_process.generation, .origin = origin, .stack = stack, .name = name};
    if (!write_owner(context, id))
        return NULL;
    GLH_STORE(context->id, id);
    glh_push_id(list, &context->next, id);
    return context;
}

struct glh_context *glh_context_for(uint32_t stack, struct glh_name *name, enum glh_origin origin)
{
    struct glh_context *context = find_or_add(stack, name, origin);
    if (context || !stack)
        return context;
    glh_count(GLH_LOST_STACKS, 1);
    while (!context && stack) {
        stack = glh_inner_stack(stack);
        if (glh_stack_depth(stack) <= SHORT_DEPTH)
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
