#include "preload/core/drain.h"

#include "preload/sample/samples.h"

/* A small block's free looks at a few other threads, and a large one's at all. */
enum { LEAST_THREADS = 4, BYTES_A_THREAD = 256 };

static bool may_drain(void)
{
    return glh_self && !glh_self->in_handler && !glh_self->on_work_stack;
}

/* A thread drains its rings on its way into each hook, so all that waits in them was taken in its
 * latest hook or since. */
void glh_drain_waiting(struct glh_thread_state *thread, const struct glh_hook_frame *call)
{
    if (!may_drain())
        return;
    struct glh_sampled_thread sampled = {thread, GLH_LOAD(thread->hook),
                                         glh_tag_context(GLH_LOAD(thread->hook_tag))};
    if (call)
        sampled.now = glh_caller_registers(call);
    glh_on_work_stack(glh_take_waiting_samples, &sampled);
}

static struct glh_thread_state *next_with_samples(uint64_t *budget)
{
    char *sampler = (char *)glh_sampler_next_with_samples(&glh_self->sampler, budget);
    return sampler ? (void *)(sampler - offsetof(struct glh_thread_state, sampler)) : NULL;
}

void glh_drain_for_block(struct glh_live_block block)
{
    uint64_t budget = LEAST_THREADS + block.bytes / BYTES_A_THREAD;
    struct glh_thread_state *other = may_drain() ? next_with_samples(&budget) : NULL;
    if (!other)
        return;
    bool is_tagged = glh_blocks_add(&glh_process.heap, &block, false);
    for (; other; other = next_with_samples(&budget))
        glh_drain_thread(other, NULL);
    if (is_tagged)
        glh_blocks_take(&glh_process.heap, block.start);
}

GLH_INLINE void drain_own_and_others(const struct glh_hook_frame *call, uint64_t budget)
{
    glh_drain_thread(glh_self, call);
    if (glh_thread_record_count > 1)
        for (struct glh_thread_state *other; (other = next_with_samples(&budget));)
            glh_drain_thread(other, NULL);
}

void glh_drain_before_free(const struct glh_hook_frame *call)
{
    drain_own_and_others(call, LEAST_THREADS);
}

void glh_drain_for_bytes(uint64_t bytes)
{
    if (glh_is_buffered() && glh_self)
        drain_own_and_others(glh_self->hook, LEAST_THREADS + bytes / BYTES_A_THREAD);
}
