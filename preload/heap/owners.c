#include "preload/heap/owners.h"

#include "preload/core/output.h"
#include "preload/process.h"

enum { FILE_BYTES_AN_OWNER = 512, MAX_OWNERS = 1 << 19, SHORT_DEPTH = 4, STACKLESS_OWNERS = 16 };

static struct glh_link owners[1 << 14];
static struct glh_sparse by_id;
static uint32_t last_owner, inherited;

void glh_owners_start(void)
{
    inherited = last_owner;
}

uint32_t glh_last_owner_id(void)
{
    return GLH_LOAD(last_owner);
}

struct glh_known_owner *glh_owner_with_id(uint32_t id)
{
    struct glh_known_owner **entry = glh_sparse_find(&by_id, id, sizeof *entry);
    return entry ? GLH_LOAD(*entry) : NULL;
}

bool glh_owner_write(struct glh_known_owner *owner)
{
    if (GLH_LOAD(owner->written_in) == glh_process.generation)
        return true;
    struct glh_owner record = {owner->id, glh_stack_id(owner->stack), glh_name_id(owner->name),
                               owner->origin};
    if (!glh_write(&glh_output.writer, GLH_CHUNK_OWNERS, &record))
        return false;
    GLH_STORE(owner->written_in, glh_process.generation);
    return true;
}

static unsigned depth_of(const struct glh_node *stack)
{
    unsigned depth = 0;
    for (; stack; stack = stack->inner)
        depth++;
    return depth;
}

/* The last quarter of the table is kept for short stacks, which still tell the call sites apart. */
static uint32_t take_id(const struct glh_node *stack)
{
    uint32_t limit = (uint32_t)GLH_MIN(glh_output.bytes / FILE_BYTES_AN_OWNER, MAX_OWNERS);
    if (stack)
        limit = depth_of(stack) > SHORT_DEPTH ? limit / 4 * 3 : limit - STACKLESS_OWNERS;
    if (stack && !glh_writer_has_room(&glh_output.writer))
        return 0;
    return glh_next_id(&last_owner, GLH_MIN(inherited + limit, GLH_ALLOCATORS_OWN - 1));
}

static struct glh_known_owner *find_or_add(struct glh_node *stack, struct glh_name *name,
                                           enum glh_origin origin)
{
    struct glh_link *bucket = GLH_BUCKET(owners, (uintptr_t)stack ^ (uintptr_t)name << 17);
    GLH_EACH_LINKED (struct glh_known_owner, owner, bucket)
        if (owner->stack == stack && owner->name == name && owner->origin == origin &&
            owner->made_in == glh_process.generation)
            return owner;
    uint32_t id = take_id(stack);
    struct glh_known_owner **entry =
        id ? glh_sparse_make(&by_id, GLH_ADDRESS_BITS - GLH_OWNER_BITS, id, sizeof *entry) : NULL;
    struct glh_known_owner *owner = entry ? glh_allocate(sizeof *owner) : NULL;
    if (!owner)
        return NULL;
    *owner = (struct glh_known_owner){.stack = stack,
                                      .name = name,
                                      .id = id,
                                      .made_in = glh_process.generation,
                                      .origin = origin};
    if (!glh_owner_write(owner))
        return NULL;
    GLH_STORE(*entry, owner);
    glh_push(bucket, &owner->link);
    return owner;
}

struct glh_known_owner *glh_owner_for(struct glh_node *stack, struct glh_name *name,
                                      enum glh_origin origin)
{
    struct glh_known_owner *owner = find_or_add(stack, name, origin);
    if (owner || !stack)
        return owner;
    glh_count(GLH_LOST_STACKS, 1);
    for (unsigned depth = depth_of(stack); depth > SHORT_DEPTH; depth--)
        stack = stack->inner;
    owner = find_or_add(stack, name, origin);
    return owner ? owner : find_or_add(NULL, name, origin);
}
