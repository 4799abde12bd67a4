/* The calls that start threads, unload code, give up rights and end the process. */
#include "preload/heap.h"
#include "preload/leaks.h"
#include "preload/next.h"
#include "preload/output.h"
#include "preload/process.h"
#include "preload/signal.h"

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
    }
    return thread;
}

static void finish_creation(struct glh_thread_state *thread, bool is_created)
{
    if (!is_created)
        glh_thread_release(thread);
    if (!glh_liveness.recording)
        return;
    glh_signal_keep_if_threaded();
    if (glh_self && !glh_self->hook)
        glh_heap_publish(glh_self); /* its batches were those of a lone thread */
}

/* The routine is a tail call, so that the thread's stack is as it would have been. */
static void *begin_pthread(void *record)
{
    struct glh_thread_state *thread = record;
    if (glh_liveness.recording)
        glh_thread_begin(thread);
    return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int begin_c11_thread(void *record)
{
    struct glh_thread_state *thread = record;
    if (glh_liveness.recording)
        glh_thread_begin(thread);
    return ((thrd_start_t)thread->routine)(thread->argument);
}

GLH_EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                              void *(*routine)(void *), void *argument)
{
    struct glh_thread_state *thread = prepare_thread((void *)routine, argument);
    if (!thread)
        return GLH_NEXT(pthread_create)(id, attributes, routine, argument);
    int error = glh_next.pthread_create(id, attributes, begin_pthread, thread);
    finish_creation(thread, error == 0);
    return error;
}

GLH_EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct glh_thread_state *thread = prepare_thread((void *)routine, argument);
    if (!thread)
        return GLH_NEXT(thrd_create)(id, routine, argument);
    int result = glh_next.thrd_create(id, begin_c11_thread, thread);
    finish_creation(thread, result == thrd_success);
    return result;
}

GLH_EXPORT int dlclose(void *handle)
{
    int result = GLH_NEXT(dlclose)(handle);
    if (glh_process_ready()) {
        glh_own_work(true);
        glh_modules_notice_unloads();
        glh_own_work(false);
    }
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

GLH_EXPORT void _exit(int status)
{
    struct glh_departure departure;
    glh_note_departure(&departure, GLH_THIS_CALL());
    glh_process_end(&departure);
    GLH_NEXT(_exit)(status);
    __builtin_unreachable();
}

GLH_EXPORT void _Exit(int status)
{
    _exit(status);
}
