#include "preload/core/thread_state.h"

#include <errno.h>

#include "preload/core/state.h"
#include "preload/core/system.h"

__thread struct glh_thread_state *glh_self;
struct glh_link glh_threads;
uint32_t glh_thread_record_count;

uint32_t glh_thread_records(void)
{
    return GLH_MAX(GLH_LOAD(glh_thread_record_count), 1);
}

void glh_on_work_stack(void (*function)(void *), void *argument)
{
    struct glh_thread_state *thread = glh_self;
    if (thread->on_work_stack || thread->in_handler) {
        function(argument);
        return;
    }
    uint64_t mask = glh_block_signals();
    glh_own_work(true);
    int saved_errno = errno;
    GLH_STORE(thread->on_work_stack, true);
    glh_call_on_stack(function, argument, glh_work_stack_top(thread));
    GLH_STORE(thread->on_work_stack, false);
    errno = saved_errno;
    glh_own_work(false);
    glh_restore_signals(mask);
}
