#include "preload/process.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

#include "format/metadata.h"
#include "preload/core/bus_error.h"
#include "preload/core/drain.h"
#include "preload/core/environment.h"
#include "preload/core/file.h"
#include "preload/core/mounts.h"
#include "preload/core/next.h"
#include "preload/core/sanitizers.h"
#include "preload/core/system.h"
#include "preload/heap/allocator.h"
#include "preload/heap/counters.h"
#include "preload/heap/heap.h"
#include "preload/heap/shared.h"
#include "preload/heap/stack_cache.h"
#include "preload/heap/tag_cache.h"
#include "preload/leak/leaks.h"
#include "preload/leak/threads.h"
#include "preload/sample/footprint.h"
#include "preload/sample/handler.h"
#include "preload/sample/targets.h"
#include "preload/thread.h"

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);

static const char unprofiled[] = "; the program runs unprofiled";

static bool attach_simulator(void)
{
    if (glh_client_request((const uintptr_t[]){GLH_REQUEST_ATTACH, (uintptr_t)&glh_output.writer,
                                               glh_output.start_ns, glh_process.settings.depth, 0,
                                               0}) != 1)
        return false;
    glh_process.extras |= GLH_SIMULATED;
    glh_environment.lazy_output = false;
    return true;
}

/* What a first process and a forked child both do. */
static bool begin_recording(void)
{
    glh_process.pid = (int)GLH_SYSCALL(__NR_getpid);
    glh_process.generation++;
    glh_liveness.own_process = true;
    if (!glh_output_begin())
        return false;
    glh_contexts_start();
    glh_counters_start();
    glh_heap_start();
    attach_simulator();
    return true;
}

static void describe_process(void)
{
    glh_modules_write();
    glh_mounts_write();
    glh_leaks_start();
    if (glh_process.is_light)
        glh_output_metadata(GLH_META_LIGHT, NULL, GLH_LIGHT_BATCH);
    if (glh_process.has_own_malloc)
        glh_output_metadata(GLH_META_OWN_MALLOC, NULL, 1);
    if (glh_process.extras & GLH_SIMULATED)
        glh_output_metadata(GLH_META_SOURCE, glh_source_name(GLH_SOURCE_SIM), 0);
    else
        glh_output_note_source();
    if (!(glh_process.extras & GLH_SIMULATED) && !glh_sampling_can_decode())
        glh_output_metadata(GLH_META_NOTE_PREFIX "decoder",
                            "libZydis was not found, so the timer's samples have no data address; "
                            "install it, or use the portable build",
                            0);
}

static const char *reason_for(long error)
{
    return error == -EFBIG    ? "the limit on file size is too low (see ulimit -f)"
           : error == -ENODEV ? "it is no regular file, or its file system cannot map files"
           : error == -EFAULT ? "its disk is full"
                              : strerror((int)-error);
}

static bool choose_source(void)
{
    if (glh_process.extras & GLH_SIMULATED ||
        glh_sampling_choose(&glh_process.settings, glh_environment.sysfs,
                            glh_environment.harmless_filters))
        return true;
    if (!glh_environment.lazy_output)
        GLH_COMPLAIN(glh_sampling_status()->why_not, unprofiled);
    return false;
}

/* With --leaks, creates the file now, so that a crash is reported as not scanned. */
static void keep_output_for_leaks(void)
{
    if (glh_process.settings.leaks)
        glh_output_keep();
}

/* Samplers may go on firing, but find that nothing is recorded. */
static bool absorb_bus_error(uintptr_t address)
{
    if (!glh_output_detach(address))
        return false;
    GLH_STORE_FENCED(glh_liveness.recording, false);
    glh_choose_fast_path();
    if (GLH_SWAP(glh_process.state, GLH_STOPPED) != GLH_STOPPED)
        GLH_COMPLAIN(
            glh_file_path(),
            " was truncated, or its file system is full or gone, so the recording ends here");
    return true;
}

static bool prepare(void)
{
    if (!choose_source())
        return false;
    glh_process.is_buffered = glh_sampling_is_buffered();
    glh_handler_start(glh_thread_hold_if_asked);
    glh_stack_caches_forget();
    glh_modules_start(glh_stack_caches_forget);
    glh_allocator_start();
    glh_process.is_light = glh_process.settings.light && !(glh_process.extras & GLH_SIMULATED);
    glh_targets_start();
    glh_file_start();
    const struct glh_loaded_module *library = glh_module_at((uintptr_t)prepare);
    if (library)
        glh_environment_note_library(library->path);
    describe_process();
    if (glh_environment.lazy_output)
        keep_output_for_leaks();
    long error = glh_environment.lazy_output ? 0 : glh_output_keep();
    if (error)
        GLH_COMPLAIN("cannot write ", glh_file_path(), ": ", reason_for(error), unprofiled);
    else if (!(glh_process.extras & GLH_SIMULATED))
        glh_bus_start(absorb_bus_error);
    return !error;
}

static bool start(void)
{
    if (glh_has_sanitizer()) {
        GLH_COMPLAIN("cannot profile a program that was built with a sanitizer", unprofiled);
        return false;
    }
    /* A privileged program must not write where its caller's environment says. */
    if (getauxval(AT_SECURE) || glh_variable(GLH_CONFINED_VARIABLE) ||
        !glh_read_environment(&glh_process.settings))
        return false;
    if (GLH_SYSCALL(__NR_madvise, &glh_liveness, sizeof glh_liveness, MADV_WIPEONFORK) != 0 ||
        !begin_recording()) {
        GLH_COMPLAIN("cannot map the memory to record in", unprofiled);
        return false;
    }
    glh_own_work(true);
    bool is_prepared = prepare();
    glh_own_work(false);
    return is_prepared;
}

/* A child has no timer and no ring, and still maps its parent's file. */
static bool restart_in_child(void)
{
    glh_environment.descendant = glh_environment.lazy_output = true;
    glh_locks_new_mappings = false;
    if (!begin_recording())
        return false;
    describe_process();
    glh_shared_write();
    keep_output_for_leaks();
    glh_threads_after_fork();
    if (!(glh_process.extras & GLH_SIMULATED))
        return true;
    /* The simulator names the inherited blocks by their contexts, and has no first sample. */
    for (uint32_t id = glh_last_context_id(); id > 0; id--)
        if (glh_context_with_id(id))
            glh_context_write(glh_context_with_id(id));
    glh_announce_phase();
    return glh_output_keep() == 0;
}

static void run_once(uint32_t from, bool (*step)(void))
{
    if (!GLH_SWAP_IF(glh_process.state, &from, GLH_STARTING))
        return;
    bool was_simulated = glh_process.extras & GLH_SIMULATED;
    if (was_simulated)
        glh_own_work(true);
    int saved_errno = errno;
    glh_find_next();
    glh_bootstrapping = true;
    bool is_running = step();
    glh_bootstrapping = false;
    errno = saved_errno;
    if (was_simulated)
        glh_own_work(false);
    GLH_STORE(glh_process.state, is_running ? GLH_RUNNING : GLH_STOPPED);
    GLH_STORE(glh_liveness.recording, is_running);
    glh_choose_fast_path();
}

bool glh_process_ready(void)
{
    if (GLH_LIKELY(GLH_LOAD(glh_liveness.recording)))
        return true;
    uint32_t state = GLH_LOAD(glh_process.state);
    if (state == GLH_UNSTARTED)
        run_once(state, start);
    else if (state == GLH_RUNNING && !glh_liveness.own_process)
        run_once(state, restart_in_child);
    return GLH_LOAD(glh_liveness.recording);
}

bool glh_process_ready_here(void)
{
    return glh_process_ready() && GLH_SYSCALL(__NR_getpid) == glh_process.pid;
}

static void flush(void *unused)
{
    (void)unused;
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads)
        glh_tag_cache_settle(thread);
    glh_heap_publish(glh_self);
    glh_output_note_losses();
    if (glh_output.writer.file_backed) {
        glh_heap_snapshot();
        glh_output_note_times();
        glh_footprint_note(true);
    }
}

void glh_process_flush(void)
{
    glh_drain_all();
    if (glh_self)
        glh_on_work_stack(flush, NULL);
}

void glh_process_disable(const char *why)
{
    glh_leaks_forbid();
    if (why) {
        glh_output_metadata(GLH_META_NOTE_PREFIX "stopped", why, 0);
        glh_set_figure(GLH_END, GLH_END_STOPPED);
        glh_output_want();
        glh_process_flush();
    }
    GLH_STORE(glh_process.state, GLH_STOPPED);
    GLH_STORE_FENCED(glh_liveness.recording, false);
    glh_choose_fast_path();
    glh_threads_stop();
    glh_bus_stop();
}

static void keep_output(void *unused)
{
    (void)unused;
    if (glh_output_keep() != 0)
        glh_process_disable(NULL);
}

void glh_process_keep_output(void)
{
    if (glh_thread_current() && !glh_output.writer.file_backed && glh_process_ready_here())
        glh_on_work_stack(keep_output, NULL);
}

/* Nothing is torn down: exit handlers allocate after this, and are counted. */
void glh_process_end(const struct glh_exit_context *exit_context)
{
    /* A child of clone that never called us has nothing to end. */
    if (!glh_liveness.recording || !glh_process_ready_here())
        return;
    glh_process_flush();
    __atomic_or_fetch(&glh_output.writer.header->flags, GLH_ENDED, __ATOMIC_RELEASE);
    glh_output_end(!glh_leaks_scan(exit_context));
}

static void end_in_handler(void)
{
    struct glh_exit_context exit_context;
    glh_save_exit_context(&exit_context, GLH_THIS_CALL());
    exit_context.is_exit_handler = true;
    glh_process_end(&exit_context);
}

/* A server that only forks may draw no samples, and is often ended by a signal. */
static void after_fork_in_parent(void)
{
    if (GLH_LOAD(glh_liveness.recording) && glh_output.writer.file_backed)
        glh_output_note_losses();
}

static void after_fork_in_child(void)
{
    glh_thread_current();
}

__attribute__((constructor)) static void at_load(void)
{
    if (!glh_thread_current())
        return;
    glh_own_work(true);
    pthread_atfork(NULL, after_fork_in_parent, after_fork_in_child);
    if (glh_process.settings.leaks)
        at_quick_exit(end_in_handler);
    glh_own_work(false);
}

__attribute__((destructor)) static void at_exit(void)
{
    /* A handler that is added now, and for no module, runs after the last destructor. */
    if (!glh_process.settings.leaks || !glh_liveness.recording ||
        __cxa_atexit((void (*)(void *))end_in_handler, NULL, NULL) != 0)
        end_in_handler();
}
