#include "sampler/perf/reader.h"

#include <sys/param.h>

/* The last entry of a call chain that was limited to one frame, or 0. */
static uint64_t interrupted_pc(struct glh_perf_fields chain)
{
    uint64_t pc = 0;
    while (chain.left)
        pc = glh_perf_take(&chain, 8);
    return (int64_t)pc > 0 ? pc : 0;
}

bool glh_read_record(struct glh_record_reading *reading, const struct perf_event_header *record,
                     struct glh_raw_sample *sample)
{
    const struct glh_perf_event *event = reading->origin.event;
    struct glh_saved_state *state = reading->origin.state;
    struct glh_perf_sample taken;
    glh_perf_count_losses(record, &reading->losses);
    if (record->type != PERF_RECORD_SAMPLE || !glh_perf_decode_sample(&event->attr, record, &taken))
        return false;
    state->stack = (struct glh_stack_copy){0, taken.user_stack.left, taken.user_stack.at};
    glh_restore_registers(state, taken.user_registers, interrupted_pc(taken.callchain));
    *sample = (struct glh_raw_sample){.instruction = taken.instruction,
                                      .period = taken.period,
                                      .data_source = taken.data_source,
                                      .time_ns = taken.time_ns,
                                      .registers = &state->registers,
                                      .stack = &state->stack,
                                      .latency = taken.latency,
                                      .tid = taken.tid,
                                      .cpu = MIN(taken.cpu, GLH_NO_CPU),
                                      .source = event->source->source,
                                      .recovery = glh_perf_recovery(&taken)};
    sample->address = sample->recovery == GLH_ADDRESS_EXACT ? taken.address : 0;
    return event->source->interpret(&reading->origin, &taken, sample);
}
