#include "sim/tool/timing.h"

#include "sim/model/guesses.h"
#include "sim/tool/whatif.h"

enum { STRETCH_ACCESSES = 4096, STRETCHES_PER_WEIGHT = 256, MOST_WEIGHT = 16 };

uint64_t glh_path_event_bytes;

static union glh_latency_list machine;
static struct glh_guesser guesser;
static struct glh_access_counts *rows[GLH_MAX_PATH_ACCESSES];

static uint64_t stretches, weight = 1;
static int64_t to_time = STRETCH_ACCESSES, to_skip; /* accesses; what overshoots is carried over */

void glh_timing_start(const char *option)
{
    if (!option)
        return;
    HChar *at = (HChar *)option;
    for (size_t i = 0; i < GLH_LATENCY_COUNT; i++, at += *at == ',')
        machine.values[i] = (uint64_t)VG_(strtoll10)(at, &at);
    glh_run.simulator.timing = glh_timing_new(&machine.named, &glh_run.simulator.data);
}

/* The gaps vary, so that they keep step with no loop. */
static void end_stretch(void)
{
    stretches++;
    weight = VG_MIN(1 + stretches / STRETCHES_PER_WEIGHT, MOST_WEIGHT);
    uint64_t gap = (weight - 1) * STRETCH_ACCESSES;
    to_skip +=
        (int64_t)(gap / 2 + (stretches * stretches * 0x9e3779b97f4a7c15ULL >> 32) % (gap + 1));
    to_time += STRETCH_ACCESSES;
}

void glh_timing_end_batch(uint64_t accesses)
{
    if (!glh_run.simulator.timing)
        return;
    *(glh_path_event_bytes ? &to_time : &to_skip) -= (int64_t)accesses;
    if (to_time <= 0)
        end_stretch();
}

void glh_timing_begin_batch(void)
{
    struct glh_timing *timing = glh_run.simulator.timing;
    if (!timing)
        return;
    glh_path_event_bytes = to_skip <= 0 ? sizeof(struct glh_sim_event) : 0;
    if (timing->pipeline.delays.thread != glh_run.thread->tid) {
        glh_delays_switch_thread(&timing->pipeline.delays, glh_run.thread->tid);
        glh_whatif_switch_thread(glh_run.thread->tid);
    }
}

void glh_timing_access(struct glh_access_counts *row, uint64_t address, struct glh_outcome outcome)
{
    struct glh_timing *timing = glh_run.simulator.timing;
    rows[timing->count % GLH_MAX_PATH_ACCESSES] = row;
    glh_timing_add(timing, address, outcome);
}

void glh_timing_path(const struct glh_sim_event *event)
{
    struct glh_simulator *simulator = &glh_run.simulator;
    struct glh_timing *timing = simulator->timing;
    const struct glh_code_path *path = &((const struct glh_path_site *)event->site)->path;
    size_t count = VG_MIN(timing->count, path->access_count);
    uint64_t wrong_guesses = glh_guess_path(&guesser, path, event->value);
    struct glh_other_time other = glh_timing_run(timing, path, wrong_guesses, weight);
    for (size_t i = 0; i < count; i++)
        rows[i]->ticks[timing->accesses[i].outcome.level] += timing->accesses[i].stall * weight;
    struct glh_accessor nothing = {other.place, 0, glh_run.phase, glh_run.thread->listed_tid};
    glh_simulator_row(simulator, &nothing)->ticks[GLH_SIM_L1] += other.ticks * weight;
    glh_whatif_run(path, wrong_guesses, weight);
}
