/* The calls that start threads, give up rights and end the process. */
#include <linux/futex.h>

#include "preload/core/bus_error.h"
#include "preload/core/file.h"
#include "preload/core/next.h"
#include "preload/core/output.h"
#include "preload/core/signal.h"
#include "preload/heap/heap.h"
#include "preload/leak/leaks.h"
#include "preload/process.h"
#include "preload/thread.h"

/* With a second thread about, opening the file later would race for the program's descriptors. */
static struct glh_thread_state *prepare_thread(void *routine, void *argument)
{
    glh_process_keep_output();
    if (!glh_process_ready_here())
        return NULL;
    struct glh_thread_state *thread = glh_thread_claim();
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->is_starting = glh_sampling_is_buffered();
    }
    return thread;
}

/* The creator must not see the short-lived thread that opens the new one's events. */
static void wait_for_start(struct glh_thread_state *thread)
{
    enum { PATIENCE = 20, NS_A_TRY = 50000000 };
    for (int tries = 0; tries < PATIENCE && GLH_LOAD(thread->is_starting); tries++)
        GLH_SYSCALL(__NR_futex, &thread->is_starting, FUTEX_WAIT_PRIVATE, true,
                    &(struct timespec){.tv_nsec = NS_A_TRY});
}

static void begin(struct glh_thread_state *thread)
{
    if (glh_liveness.recording)
        glh_thread_begin(thread);
    if (GLH_SWAP(thread->is_starting, false))
        GLH_SYSCALL(__NR_futex, &thread->is_starting, FUTEX_WAKE_PRIVATE, 1);
}

static void finish_creation(struct glh_thread_state *thread, bool is_closed, bool is_created)
{
    if (is_closed)
        glh_bus_reopen_mask();
    if (is_created)
        wait_for_start(thread);
    else
        glh_thread_release(thread);
    if (!glh_liveness.recording)
        return;
    glh_signal_keep_if_threaded();
    if (glh_self && !glh_self->hook) {
        glh_self->most_growth = 0; /* its batches may be those of a lone thread */
        glh_heap_publish(glh_self);
    }
}

/* The routine is a tail call, so that the thread's stack is as it would have been. */
static void *begin_pthread(void *record)
{
    struct glh_thread_state *thread = record;
    begin(thread);
    return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int begin_c11_thread(void *record)
{
    struct glh_thread_state *thread = record;
    begin(thread);
    return ((thrd_start_t)thread->routine)(thread->argument);
}

GLH_EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                              void *(*routine)(void *), void *argument)
{
    struct glh_thread_state *thread = prepare_thread((void *)routine, argument);
    if (!thread)
        return GLH_NEXT(pthread_create)(id, attributes, routine, argument);
    if (attributes)
        pthread_attr_getstacksize(attributes, &thread->stack_bytes);
    bool is_closed = glh_bus_close_mask();
    int error = glh_next.pthread_create(id, attributes, begin_pthread, thread);
    finish_creation(thread, is_closed, error == 0);
    return error;
}

GLH_EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct glh_thread_state *thread = prepare_thread((void *)routine, argument);
    if (!thread)
        return GLH_NEXT(thrd_create)(id, routine, argument);
    bool is_closed = glh_bus_close_mask();
    int result = glh_next.thrd_create(id, begin_c11_thread, thread);
    finish_creation(thread, is_closed, result == thrd_success);
    return result;
}

/* A worker that drops its rights could no longer create its file at its first sample. */
#define KEEP_OUTPUT_BEFORE(name, parameters, ...)                                                  \
    GLH_EXPORT int name parameters                                                                 \
    {                                                                                              \
        glh_process_keep_output();                                                                 \
        return GLH_NEXT(name)(__VA_ARGS__);                                                        \
    }

KEEP_OUTPUT_BEFORE(setuid, (uid_t user), user)
KEEP_OUTPUT_BEFORE(seteuid, (uid_t effective), effective)
KEEP_OUTPUT_BEFORE(setreuid, (uid_t real, uid_t effective), real, effective)
KEEP_OUTPUT_BEFORE(setresuid, (uid_t real, uid_t effective, uid_t saved), real, effective, saved)
KEEP_OUTPUT_BEFORE(chroot, (const char *path), path)

/* A daemon's parent is gone before the daemon finds that it cannot write a file, and so could not
 * record the loss afterwards. */
static void count_doomed_child(void)
{
    if (!glh_liveness.recording || glh_process.files_forbidden || !glh_process_ready_here())
        return;
    long error = glh_file_check_folder();
    glh_family_before_fork(error ? glh_loss_of_error(error) : GLH_NO_LOSS);
    if (error)
        glh_output_note_losses();
}

__attribute__((constructor)) static void watch_forks(void)
{
    glh_own_work(true);
    pthread_atfork(count_doomed_child, glh_family_after_fork_in_parent,
                   glh_family_after_fork_in_child);
    glh_own_work(false);
}

GLH_EXPORT void _exit(int status)
{
    struct glh_exit_context exit_context;
    glh_save_exit_context(&exit_context, GLH_THIS_CALL());
    glh_process_end(&exit_context);
    GLH_NEXT(_exit)(status);
    __builtin_unreachable();
}

GLH_EXPORT void _Exit(int status)
{
    _exit(status);
}
