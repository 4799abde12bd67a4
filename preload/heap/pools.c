#include "preload/heap/pools.h"

#include "preload/heap/tagging.h"

static struct glh_known_owner *owner_named(struct glh_thread_state *thread,
                                           const struct glh_call *call, struct glh_name *name)
{
    /* One name is one object, so the stack of its first block serves for all. */
    struct glh_known_owner *owner = GLH_LOAD(name->pool_owner);
    if (!owner || owner->made_in != glh_process.generation) {
        owner = glh_owner_for(glh_stack_of_call(thread, call), name, GLH_FROM_POOL);
        GLH_STORE(name->pool_owner, owner);
    }
    return owner;
}

void glh_pool_declare(struct glh_thread_state *thread, const struct glh_call *call, uintptr_t start,
                      uint64_t bytes, struct glh_name *name)
{
    if (!start || !bytes || (start | bytes | (start + bytes)) >> GLH_ADDRESS_BITS) {
        glh_count(GLH_MISUSE_BLOCK, 1);
        return;
    }
    if (glh_ranges_find(&glh_process.pools, start, start + bytes).owner) {
        glh_count(GLH_MISUSE_OVERLAP, 1);
        return;
    }
    if (!(glh_process.extras & GLH_HAS_POOLS))
        __atomic_or_fetch(&glh_process.extras, GLH_HAS_POOLS, __ATOMIC_SEQ_CST);
    const struct glh_known_owner *owner = owner_named(thread, call, name);
    struct glh_block block = {start, bytes, owner ? owner->id : 0};
    if (!owner || !glh_ranges_add(&glh_process.pools, block)) {
        glh_count(GLH_LOST_BLOCKS, 1);
        return;
    }
    glh_tally_change(thread, block.owner, 1, (int64_t)bytes, 0, 0);
    glh_announce_block(block, GLH_LAYER_POOL);
}

static bool release(struct glh_thread_state *thread, uintptr_t start)
{
    struct glh_block block = glh_ranges_take(&glh_process.pools, start);
    if (!block.owner)
        return false;
    glh_tally_change(thread, block.owner, 0, 0, 1, (int64_t)block.bytes);
    glh_tell_simulator(GLH_REQUEST_BLOCK_REMOVE, start, block.bytes, GLH_LAYER_POOL, 0, 0);
    return true;
}

void glh_pool_release(struct glh_thread_state *thread, uintptr_t start)
{
    if (!release(thread, start))
        glh_count(GLH_MISUSE_RELEASE, 1);
}

static bool drop(struct glh_block block, void *unused)
{
    (void)unused;
    release(glh_self, block.start);
    return true;
}

void glh_pools_drop_within(uintptr_t start, uintptr_t end)
{
    if (glh_process.extras & GLH_HAS_POOLS)
        glh_ranges_visit(&glh_process.pools, start, end, drop, NULL);
}
