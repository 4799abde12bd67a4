/* The Valgrind tool behind `glheap sim` and `glheap trace`: its options and its hooks. */
#include <callgrind.h>

#include "arch_syscall.h"
#include "sim/tool/calls.h"
#include "sim/tool/collect.h"
#include "sim/tool/events.h"
#include "sim/tool/instrument.h"
#include "sim/tool/loading.h"
#include "sim/tool/messages.h"
#include "sim/tool/objects.h"
#include "sim/tool/samples.h"
#include "sim/tool/threads.h"
#include "sim/tool/timing.h"
#include "sim/tool/trace.h"
#include "sim/tool/whatif.h"
#include "sim/tool/window.h"

enum { BLOCKS_PER_PROGRESS = 1 << 20 };

struct glh_run glh_run;

static struct {
    struct glh_geometry geometry;
    bool explain, progress;
    const char *trace, *timing, *whatif;
    struct glh_window_options window;
} options;

/* What follows "--NAME=" in a word, or NULL. */
static const char *value_of(const char *word, const char *name)
{
    size_t length = VG_(strlen)(name);
    bool matches = VG_(strncmp)(word + 2, name, length) == 0 && word[length + 2] == '=';
    return matches ? word + length + 3 : NULL;
}

static bool take_text(const char *word)
{
    const struct {
        const char *name, **value;
    } texts[] = {{"trace", &options.trace},      {"timing", &options.timing},
                 {"whatif", &options.whatif},    {"phase", &options.window.phase},
                 {"skip", &options.window.skip}, {"limit", &options.window.limit}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        if (value_of(word, texts[i].name)) {
            *texts[i].value = value_of(word, texts[i].name);
            return true;
        }
    }
    return false;
}

static Bool take_option(const HChar *word)
{
    for (enum glh_cache_name cache = 0; cache < GLH_CACHE_COUNT; cache++)
        if (value_of(word, glh_cache_names[cache]))
            return !glh_shape_parse(cache, value_of(word, glh_cache_names[cache]),
                                    &options.geometry.caches[cache]);
    if (take_text(word))
        return True;
    if (VG_(strcmp)(word, "--explain") == 0)
        options.explain = true;
    else if (VG_(strcmp)(word, "--calls") == 0)
        glh_run.counts_calls = true;
    else if (VG_(strcmp)(word, "--branches") == 0)
        glh_run.counts_calls = glh_run.predicts_branches = true;
    else if (value_of(word, "toggle-collect"))
        glh_collect_add_function(value_of(word, "toggle-collect"));
    else if (VG_(strcmp)(word, "--collect-atstart=no") == 0)
        glh_run.skips_at_start = true;
    else if (VG_(strcmp)(word, "--instr-atstart=no") == 0)
        glh_run.is_paused = true;
    else if (VG_(strcmp)(word, "--progress") == 0)
        options.progress = true;
    else
        return False;
    return True;
}

static void print_usage(void)
{
    VG_(printf)("    Run this tool through `glheap sim` or `glheap trace`.\n");
}

static void flush_counts(void)
{
    glh_sites_unbind();
    glh_threads_write_names();
    glh_calls_flush();
    glh_simulator_flush(&glh_run.simulator);
    glh_whatif_flush();
}

static void attach(struct glh_writer *writer, uint64_t origin_ns, uint64_t depth)
{
    glh_simulator_attach(&glh_run.simulator, writer);
    glh_run.origin_ns = origin_ns;
    glh_run.depth = (uint32_t)VG_MIN(depth, GLH_MAX_DEPTH);
    glh_samples_forget_stacks();
    glh_modules_write();
    glh_collect_mark();
    if (glh_run.predicts_branches)
        glh_write_metadata(writer, GLH_META_BRANCHES, NULL, 1);
}

static void add_block(const UWord *words)
{
    struct glh_guest_range block = {words[1], words[2], (uint32_t)words[3]};
    enum glh_layer layer = words[4] & 0xff;
    glh_objects_add(layer, block);
    glh_whatif_add_block(block);
    glh_trace_add(block, layer, (enum glh_origin)(words[4] >> 8), (const char *)words[5]);
}

static void add_tls(const struct glh_module *record, uint64_t offset, uint64_t bytes)
{
    struct glh_guest_module *module = glh_module_at(record->start);
    if (module && !module->tls_bytes)
        glh_threads_add_tls(module, offset, bytes);
}

static void start_phase(uint32_t phase, const char *name)
{
    glh_sites_unbind();
    glh_run.phase = phase;
    glh_window_enter_phase(name);
    if (name)
        glh_trace_mark(name);
}

static void zero_counts(void)
{
    struct glh_writer *writer = glh_run_writer();
    glh_run.simulator.sink.writer = NULL;
    flush_counts();
    glh_run.simulator.sink.writer = writer;
    glh_collect_erase_written();
    glh_collect_mark();
}

/* Makes a phase of what was counted since the last dump. */
static void dump_counts(const char *name)
{
    static uint32_t dumps;
    char numbered[sizeof "dump 4294967295"];
    VG_(sprintf)(numbered, "dump %u", ++dumps);
    if (!name || !VG_(am_is_valid_for_client)((Addr)name, 1, VKI_PROT_READ) || !*name)
        name = numbered;
    struct glh_row_sink *sink = &glh_run.simulator.sink;
    sink->dump = sink->writer ? glh_write_string(sink->writer, name) : 0;
    glh_sites_unbind();
    glh_simulator_flush_accesses(&glh_run.simulator);
    glh_collect_name_written(sink->dump);
    flush_counts();
    sink->dump = 0;
    glh_collect_mark();
}

static Bool handle_request(ThreadId number, UWord *words, UWord *result)
{
    struct glh_guest_thread *thread = &glh_run.threads[number];
    switch (words[0]) {
    case GLH_REQUEST_ATTACH:
        attach((struct glh_writer *)words[1], words[2], words[3]);
        break;
    case GLH_REQUEST_MODULE:
        add_tls((const struct glh_module *)words[1], words[2], words[3]);
        break;
    case GLH_REQUEST_BLOCK_ADD:
        add_block(words);
        break;
    case GLH_REQUEST_BLOCK_REMOVE:
        glh_objects_remove(words[3] & 0xff, words[1], words[2]);
        glh_whatif_remove_block(words[1]);
        glh_trace_remove(words[1], words[2], words[3] & 0xff);
        break;
    case GLH_REQUEST_OWN_WORK:
        thread->own_work += words[1] ? 1 : -(thread->own_work > 0);
        break;
    case GLH_REQUEST_PAUSE:
        glh_run.is_paused = words[1];
        break;
    case GLH_REQUEST_PHASE:
        start_phase((uint32_t)words[1], (const char *)words[2]);
        break;
    case VG_USERREQ__START_INSTRUMENTATION:
    case VG_USERREQ__STOP_INSTRUMENTATION:
        glh_run.is_paused = words[0] == VG_USERREQ__STOP_INSTRUMENTATION;
        break;
    case VG_USERREQ__TOGGLE_COLLECT:
        thread->is_toggled = !thread->is_toggled;
        break;
    case VG_USERREQ__ZERO_STATS:
        zero_counts();
        break;
    case VG_USERREQ__DUMP_STATS:
    case VG_USERREQ__DUMP_STATS_AT:
        dump_counts(words[0] == VG_USERREQ__DUMP_STATS_AT ? (const char *)words[1] : NULL);
        break;
    default:
        return False;
    }
    *result = 1;
    return True;
}

static void finish(Int status)
{
    (void)status;
    flush_counts();
    glh_collect_finish();
    glh_trace_end();
    glh_progress_erase();
}

static void start_code(ThreadId number, ULong blocks)
{
    (void)blocks;
    glh_thread_run(number);
    glh_events_start();
}

static void stop_code(ThreadId number, ULong blocks)
{
    static ULong next_progress;
    (void)number;
    glh_events_stop();
    if (glh_window_close()) {
        finish(0);
        VG_(exit)(0);
    }
    if (glh_simulator_holds_many_rows(&glh_run.simulator)) {
        glh_sites_unbind();
        glh_simulator_flush_accesses(&glh_run.simulator);
    }
    if (options.progress && blocks >= next_progress) {
        next_progress = blocks + BLOCKS_PER_PROGRESS;
        glh_progress_show();
    }
}

static bool sets_fault_handler(UWord signal, Addr action)
{
    return (signal == VKI_SIGSEGV || signal == VKI_SIGBUS) &&
           VG_(am_is_valid_for_client)(action, sizeof(UWord), VKI_PROT_READ) &&
           *(const UWord *)action > (UWord)VKI_SIG_IGN;
}

static void before_system_call(ThreadId number, UInt call, UWord *arguments, UInt count)
{
    (void)number, (void)count;
    glh_loading_check_system_call(call, arguments);
    if (call == __NR_execve || call == __NR_execveat) {
        /* An exec that succeeds never reaches `finish`. */
        flush_counts();
        glh_trace_flush();
        glh_progress_erase();
    }
    if (call == __NR_rt_sigaction && sets_fault_handler(arguments[0], arguments[1]))
        glh_instrument_for_faults();
}

static void after_system_call(ThreadId number, UInt call, UWord *arguments, UInt count,
                              SysRes result)
{
    (void)number, (void)call, (void)arguments, (void)count, (void)result;
}

static void note_mapping(Addr start, SizeT bytes, Bool readable, Bool writable, Bool executable,
                         ULong debug_info)
{
    (void)bytes, (void)readable, (void)writable, (void)debug_info;
    const struct glh_guest_module *module = executable ? glh_modules_map(start) : NULL;
    if (!module)
        return;
    glh_objects_add(GLH_LAYER_MODULE, glh_module_range(module));
    glh_trace_module(module->number, module->record.bias, module->path);
}

static void note_unmap(Addr start, SizeT bytes)
{
    struct glh_guest_span span = {start, VG_PGROUNDUP(start + bytes)};
    for (const struct glh_guest_module *module; (module = glh_modules_unmap_one(span));)
        glh_objects_remove(GLH_LAYER_MODULE, module->record.start, 0);
}

static void before_fork(ThreadId number)
{
    (void)number;
    glh_trace_before_fork();
}

/* The counts so far are the parent's. The child's start when it has a recording of its own. */
static void start_child(ThreadId number)
{
    glh_run.simulator.sink.writer = NULL;
    glh_threads_keep_only(number);
    flush_counts();
    glh_trace_in_child();
}

static void start(void)
{
    for (size_t cache = 0; cache < GLH_CACHE_COUNT; cache++)
        if (!options.geometry.caches[cache].bytes)
            VG_(fmsg_bad_option)("", "Run this tool through `glheap sim` or `glheap trace`.\n");
    glh_run.is_traced = options.trace;
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtEachInsn;
    VG_(clo_px_file_backed) = VexRegUpdAllregsAtEachInsn;
    if (glh_run_follows_code() || glh_collect_has_functions()) {
        /* Each call, return and branch must end its superblock. */
        VG_(clo_vex_control).guest_chase = False;
        VG_(clo_vex_control).iropt_unroll_thresh = 0;
    }
    glh_simulator_init(&glh_run.simulator, &options.geometry, options.explain);
    glh_timing_start(options.timing);
    glh_whatif_start(options.whatif);
    glh_window_start(options.window);
    glh_objects_observe(glh_sites_forget);
    glh_calls_observe(glh_trace_entry);
    glh_threads_init();
    glh_widen_brk();
    glh_loading_observe(glh_events_add);
    glh_loading_start();
    if (options.trace && glh_run.stage != GLH_LOADING_COPY)
        glh_trace_open(options.trace);
}

static void describe_tool(void)
{
    VG_(details_name)("glheap");
    VG_(details_version)(GLH_VERSION);
    VG_(details_description)("a cache simulator by data structure");
    VG_(details_copyright_author)("Licensed under the GNU GPL, as Valgrind's core is.");
    VG_(details_bug_reports_to)("the glheap project");
    VG_(basic_tool_funcs)(start, glh_instrument, finish);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(needs_client_requests)(handle_request);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(track_start_client_code)(start_code);
    VG_(track_stop_client_code)(stop_code);
    VG_(track_new_mem_startup)(note_mapping);
    VG_(track_new_mem_mmap)(note_mapping);
    VG_(track_die_mem_munmap)(note_unmap);
    VG_(track_pre_thread_ll_create)(glh_trace_thread);
    VG_(track_pre_thread_ll_exit)(glh_thread_exit);
    VG_(track_pre_deliver_signal)(glh_calls_enter_handler);
    VG_(track_post_deliver_signal)(glh_calls_leave_handler);
    VG_(atfork)(before_fork, NULL, start_child);
}

VG_DETERMINE_INTERFACE_VERSION(describe_tool)
