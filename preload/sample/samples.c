#include "preload/sample/samples.h"

#include <sys/prctl.h>

#include "format/metadata.h"
#include "preload/core/output.h"
#include "preload/core/start.h"
#include "preload/core/state.h"
#include "preload/heap/heap.h"
#include "preload/heap/names.h"
#include "preload/heap/tag_cache.h"
#include "preload/sample/footprint.h"
#include "preload/sample/probe.h"
#include "preload/unwind/frames.h"

enum { TICKS_BETWEEN_SETTLINGS = 8 };

static const uint64_t ns_between_time_notes = 50 * GLH_MILLISECOND;

static bool is_wanted(uint64_t time_ns)
{
    const struct glh_settings *settings = &glh_process.settings;
    uint64_t since_start = time_ns + glh_output.start_ns - glh_output.run_start_ns;
    return !GLH_LOAD(glh_annotations.paused) && since_start >= settings->delay_ns &&
           (!settings->duration_ns || since_start - settings->delay_ns < settings->duration_ns);
}

static uint32_t callers_of(const struct glh_sampled_thread *sampled,
                           const struct glh_raw_sample *raw)
{
    struct glh_walk walk = glh_sample_walk(raw);
    const struct glh_rule *rule = glh_rule_for(walk.registers.pc);
    uint32_t rules[GLH_MAX_DEPTH], depth = 0;
    while (rule && depth < glh_process.settings.depth &&
           glh_sample_walk_step(&walk, rule, sampled)) {
        rule = glh_rule_for(walk.registers.pc);
        if (rule && !glh_is_our_code(rule->pc))
            rules[depth++] = rule->id;
    }
    return glh_stack_of(rules, depth, true);
}

/* Threads can come by the million, so their names get a small part of the file. */
static void announce(struct glh_thread_state *thread)
{
    enum { FILE_BYTES_A_THREAD = 2048 };
    static uint32_t announced;
    struct glh_thread record = {.tid = (uint32_t)thread->tid};
    thread->announced = true;
    GLH_SYSCALL(__NR_prctl, PR_GET_NAME, record.name);
    if (glh_next_id(&announced, (uint32_t)(glh_output.bytes / FILE_BYTES_A_THREAD)))
        glh_write(&glh_output.writer, GLH_CHUNK_THREADS, &record);
}

static uint64_t next_random(struct glh_thread_state *thread)
{
    thread->random = thread->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return __builtin_bswap64(glh_mix(thread->random ^ thread->random >> 32));
}

/* In a time namespace, perf_event's clock is not the process's. */
static uint64_t time_of(const struct glh_raw_sample *raw)
{
    return GLH_MIN(glh_now_ns(), raw->time_ns - glh_output.start_ns);
}

static void store(void *context, const struct glh_raw_sample *raw)
{
    const struct glh_sampled_thread *sampled = context;
    struct glh_thread_state *thread = glh_self;
    struct glh_sample sample = {.tid = raw->tid,
                                .time_ns = time_of(raw),
                                .period = raw->period,
                                .instruction = raw->instruction,
                                .address = raw->address,
                                .data_source = raw->data_source,
                                .latency = raw->latency,
                                .cpu = raw->cpu,
                                .width = raw->width,
                                .source = raw->source,
                                .recovery = raw->recovery,
                                .access = raw->access,
                                .cpu_node = raw->cpu_node,
                                .page_node = raw->page_node};
    if (!is_wanted(sample.time_ns)) {
        glh_count(GLH_PAUSED_PERIOD,
                  raw->source == glh_sampling_status()->source ? raw->period : 0);
        return;
    }
    glh_find_target(sampled, raw, &sample);
    if (glh_source(sample.source)->has_probes && sampled->thread == thread)
        glh_probe(&thread->probes, &sample);
    sample.stack = glh_stack_write(callers_of(sampled, raw));
    sample.module = glh_module_id(glh_module_at(raw->instruction));
    sample.phase = glh_name_id(GLH_LOAD(glh_annotations.phase));
    if (sampled->thread == thread && !thread->announced)
        announce(thread);
    if (!glh_write_sample(&glh_output.writer, &sample, next_random(thread)))
        glh_count(GLH_LOST_SAMPLES, 1);
    if (!glh_output.samples || !glh_output.writer.file_backed)
        glh_output.samples++;
}

static void count_losses(void *context, uint64_t samples, uint64_t throttles)
{
    (void)context;
    glh_count(GLH_LOST_SAMPLES, samples);
    glh_count(GLH_LOST_THROTTLED, throttles);
}

static void note_missing_nodes(void)
{
    static uint32_t noted_in; /* the generation */
    const char *why = GLH_LOAD(glh_sampling_status()->why_no_nodes);
    if (why && GLH_SWAP(noted_in, glh_process.generation) != glh_process.generation)
        glh_output_metadata(GLH_META_NOTE_PREFIX "numa", why, 0);
}

static void keep_output_if_sampled(void)
{
    note_missing_nodes();
    if (glh_output.samples && !glh_output.writer.file_backed && glh_process_ready_here() &&
        glh_output_has_earned_file() && glh_output_keep() != 0)
        glh_process_disable(NULL);
}

/* So that the recording of a process that is running, or is killed, lacks little under --light. */
static void settle_counts(struct glh_thread_state *thread)
{
    if (++thread->unsettled_ticks >= TICKS_BETWEEN_SETTLINGS && !thread->hook) {
        thread->unsettled_ticks = 0;
        glh_tag_cache_settle(thread);
    }
}

void glh_take_samples(void *argument)
{
    const struct glh_interruption *interruption = argument;
    struct glh_thread_state *thread = interruption->thread;
    struct glh_sampled_thread sampled = {thread, thread->hook, glh_tag_context(thread->hook_tag),
                                         glh_interrupted_registers(interruption->context)};
    struct glh_sample_sink sink = {store, count_losses, &sampled};
    glh_sampler_serve(&thread->sampler, interruption->info, interruption->context, &sink);
    glh_output_note_source();
    settle_counts(thread);
    glh_heap_tick();
    if (glh_now_ns() - GLH_LOAD(glh_output.figures[GLH_WALL_NS]->number) >= ns_between_time_notes) {
        glh_output_note_times();
        glh_footprint_note(false);
    }
    keep_output_if_sampled();
}

void glh_take_waiting_samples(void *argument)
{
    struct glh_sampled_thread *sampled = argument;
    if (!GLH_LOAD(glh_liveness.recording))
        return;
    glh_sampler_drain(&sampled->thread->sampler,
                      &(struct glh_sample_sink){store, count_losses, sampled});
    keep_output_if_sampled();
}
