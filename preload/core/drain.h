/* perf_event's samples wait in rings for the next tick. These record them earlier, before what they
 * point to changes. They go up the layers: sample/drain.c defines them. */
#pragma once
#include "preload/core/state.h"
#include "preload/core/thread_state.h"

/* A child of clone has no rings until it starts recording. */
static inline bool glh_is_buffered(void)
{
    return GLH_UNLIKELY(glh_process.is_buffered) && glh_liveness.recording;
}

GLH_RARE void glh_drain_waiting(struct glh_thread_state *thread, const struct glh_hook_frame *call);

/* Of one thread. `call` is the hook that it is in or at, if it is the calling one; or NULL. */
GLH_INLINE void glh_drain_thread(struct glh_thread_state *thread, const struct glh_hook_frame *call)
{
    if (GLH_UNLIKELY(glh_sampler_has_samples(&thread->sampler)))
        glh_drain_waiting(thread, call);
}

/* Of the calling thread and a few others, before a small block is freed. */
void glh_drain_before_free(const struct glh_hook_frame *call);

/* Of the other threads, for a heap block whose tag has just been taken. */
void glh_drain_for_block(struct glh_live_block block);

/* Of this thread and the others, before so many bytes change hands. The effort grows with them. */
void glh_drain_for_bytes(uint64_t bytes);

static inline void glh_drain_all(void)
{
    glh_drain_for_bytes(UINT64_MAX);
}
