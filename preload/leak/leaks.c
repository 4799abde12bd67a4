#include "preload/leak/leaks.h"

#include "format/metadata.h"
#include "preload/core/environment.h"
#include "preload/core/output.h"
#include "preload/core/start.h"
#include "preload/core/state.h"
#include "preload/core/system.h"
#include "preload/core/thread_state.h"
#include "preload/heap/allocator.h"
#include "preload/heap/wipe.h"
#include "preload/leak/lsan.h"
#include "preload/leak/memory.h"
#include "preload/leak/roots.h"
#include "preload/leak/table.h"
#include "preload/leak/threads.h"

/* Written at the start, while there is room for them. */
static struct glh_metadata_entry *state, *scanned, *loose_threads;
static bool is_forbidden, has_begun, has_ended, has_leaks;

static enum glh_scan_state first_state(void)
{
    return glh_process.extras & GLH_SIMULATED ? GLH_SCAN_SIMULATED
           : glh_process.has_own_malloc       ? GLH_SCAN_OWN_MALLOC
           : is_forbidden                     ? GLH_SCAN_CONFINED
                                              : GLH_SCAN_DUE;
}

void glh_leaks_start(void)
{
    if (!glh_process.settings.leaks)
        return;
    state = glh_write_metadata(&glh_output.writer, GLH_META_SCAN_STATE, NULL, first_state());
    scanned = glh_write_metadata(&glh_output.writer, GLH_META_LEAKS_SCANNED, NULL, 0);
    loose_threads = glh_write_metadata(&glh_output.writer, GLH_META_LOOSE_THREADS, NULL, 0);
    if (!loose_threads)
        state = NULL;
    has_begun = has_ended = has_leaks = false;
    glh_threads_forget_hold();
    if (first_state() == GLH_SCAN_DUE)
        glh_wiping_start();
    if (first_state() == GLH_SCAN_DUE && glh_process.generation == 1)
        glh_lsan_start();
}

static void change_state(uint64_t from, enum glh_scan_state to)
{
    if (state)
        GLH_SWAP_IF(state->number, &from, to);
}

void glh_leaks_forbid(void)
{
    is_forbidden = true;
    glh_set_extra(GLH_WIPES_BLOCKS, false);
    change_state(GLH_SCAN_DUE, GLH_SCAN_CONFINED);
}

void glh_leaks_note_exec(bool begins)
{
    enum glh_scan_state replaced =
        glh_environment.lazy_output ? GLH_SCAN_EXEC_IN_CHILD : GLH_SCAN_EXEC;
    change_state(begins ? GLH_SCAN_DUE : replaced, begins ? replaced : GLH_SCAN_DUE);
}

static enum glh_scan_state classify(const struct glh_maps *maps, bool is_still)
{
    struct glh_heap_graph graph;
    if (!glh_graph_build(&graph, maps))
        return GLH_SCAN_NO_MEMORY;
    glh_mark_from_roots(&graph, is_still);
    glh_graph_find_holders(&graph);
    bool is_whole = glh_leak_table_write(&graph, &has_leaks);
    return glh_scan_lacks_memory ? GLH_SCAN_NO_MEMORY : is_whole ? GLH_SCAN_DONE : GLH_SCAN_NO_ROOM;
}

static enum glh_scan_state scan_while_held(int loose)
{
    struct glh_maps maps = {0};
    if (loose < 0 || !glh_maps_read(&maps))
        return GLH_SCAN_NO_PROC;
    loose_threads->number = (uint64_t)loose;
    enum glh_scan_state result =
        glh_reading_begin(!loose) ? classify(&maps, !loose) : GLH_SCAN_CONFINED;
    glh_reading_end();
    return result;
}

static void scan(void *exit_context)
{
    glh_sampler_stop(&glh_self->sampler); /* the scan's time is no part of the profile */
    glh_memory_lift_budget();
    enum glh_scan_state result = scan_while_held(glh_threads_hold(exit_context));
    GLH_STORE(scanned->number, result == GLH_SCAN_DONE || result == GLH_SCAN_NO_ROOM);
    GLH_STORE(state->number, result);
    GLH_STORE(has_ended, true);
    glh_threads_let_go();
}

bool glh_leaks_scan(const struct glh_exit_context *exit_context)
{
    if (!state)
        return false;
    if (GLH_LOAD(state->number) == GLH_SCAN_DUE && glh_thread_current()) {
        glh_lsan_write_suppressions();
        /* A handler that ended the process between these two steps would wait for ever. */
        uint64_t mask = glh_block_signals();
        if (!GLH_SWAP(has_begun, true))
            glh_on_work_stack(scan, (void *)exit_context);
        glh_restore_signals(mask);
        while (!GLH_LOAD(has_ended)) /* another thread is ending the process too */
            glh_sleep_ns(GLH_MILLISECOND);
    }
    return has_leaks || state->number != GLH_SCAN_DONE;
}
