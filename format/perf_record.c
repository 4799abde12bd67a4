#include "format/perf_record.h"

#include "format/perf_data_source.h"

/* Newer than some kernel headers. */
enum { BRANCH_COUNTERS = 1 << 19 };

const uint8_t *glh_perf_skip(struct glh_perf_fields *fields, uint64_t count, size_t bytes_each)
{
    const uint8_t *start = fields->at;
    size_t bytes;
    if (__builtin_mul_overflow(count, bytes_each, &bytes) || bytes > fields->left) {
        fields->overrun = true;
        bytes = fields->left;
    }
    fields->at += bytes;
    fields->left -= bytes;
    return start;
}

uint64_t glh_perf_take(struct glh_perf_fields *fields, size_t bytes)
{
    const uint8_t *start = glh_perf_skip(fields, 1, bytes);
    uint64_t value = 0;
    if (bytes == sizeof value && !fields->overrun) {
        __builtin_memcpy(&value, start, sizeof value);
        return value;
    }
    while (bytes-- && !fields->overrun)
        value = value << 8 | start[bytes];
    return value;
}

struct glh_perf_fields glh_perf_body(const struct perf_event_header *record)
{
    return (struct glh_perf_fields){(const uint8_t *)(record + 1), record->size - sizeof *record};
}

static uint64_t take_if(struct glh_perf_fields *fields, bool present, uint64_t otherwise)
{
    return present ? glh_perf_take(fields, 8) : otherwise;
}

static void skip_counts(struct glh_perf_fields *fields, uint64_t format)
{
    uint64_t events = take_if(fields, format & PERF_FORMAT_GROUP, 1);
    size_t words_each = 1 + !!(format & PERF_FORMAT_ID) + !!(format & GLH_PERF_READ_LOST);
    take_if(fields, format & PERF_FORMAT_TOTAL_TIME_ENABLED, 0);
    take_if(fields, format & PERF_FORMAT_TOTAL_TIME_RUNNING, 0);
    glh_perf_skip(fields, events, words_each * 8);
}

static void skip_branches(struct glh_perf_fields *fields, uint64_t kinds)
{
    uint64_t branches = glh_perf_take(fields, 8);
    take_if(fields, kinds & PERF_SAMPLE_BRANCH_HW_INDEX, 0);
    glh_perf_skip(fields, branches, kinds & BRANCH_COUNTERS ? 32 : 24);
}

static struct glh_perf_fields take_words(struct glh_perf_fields *fields, uint64_t count)
{
    const uint8_t *start = glh_perf_skip(fields, count, 8);
    return (struct glh_perf_fields){start, fields->at - start};
}

static struct glh_perf_fields take_registers(struct glh_perf_fields *fields, bool present,
                                             uint64_t mask)
{
    bool has_values = take_if(fields, present, 0) != PERF_SAMPLE_REGS_ABI_NONE;
    unsigned count = 0;
    for (; has_values && mask; mask &= mask - 1)
        count++;
    return take_words(fields, count);
}

/* Its room is followed by how much of it the kernel could fill. */
static struct glh_perf_fields take_stack(struct glh_perf_fields *fields, bool present)
{
    uint64_t room = take_if(fields, present, 0);
    const uint8_t *start = glh_perf_skip(fields, room, 1);
    uint64_t filled = take_if(fields, room != 0, 0);
    return (struct glh_perf_fields){start, filled < room ? filled : room};
}

static void take_varying_fields(struct glh_perf_fields *fields, const struct perf_event_attr *attr,
                                struct glh_perf_sample *sample)
{
    uint64_t type = attr->sample_type;
    if (type & PERF_SAMPLE_READ)
        skip_counts(fields, attr->read_format);
    sample->callchain = take_words(fields, take_if(fields, type & PERF_SAMPLE_CALLCHAIN, 0));
    if (type & PERF_SAMPLE_RAW)
        glh_perf_skip(fields, glh_perf_take(fields, 4), 1);
    if (type & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(fields, attr->branch_sample_type);
    sample->user_registers =
        take_registers(fields, type & PERF_SAMPLE_REGS_USER, attr->sample_regs_user);
    sample->user_stack = take_stack(fields, type & PERF_SAMPLE_STACK_USER);
}

/* The fields are not in the order of their bits. */
bool glh_perf_decode_sample(const struct perf_event_attr *attr,
                            const struct perf_event_header *record, struct glh_perf_sample *sample)
{
    struct glh_perf_fields fields = glh_perf_body(record);
    uint64_t type = attr->sample_type;
    take_if(&fields, type & PERF_SAMPLE_IDENTIFIER, 0);
    sample->instruction = take_if(&fields, type & PERF_SAMPLE_IP, 0);
    uint64_t task = take_if(&fields, type & PERF_SAMPLE_TID, 0);
    sample->pid = (uint32_t)task;
    sample->tid = task >> 32;
    sample->time_ns = take_if(&fields, type & PERF_SAMPLE_TIME, 0);
    sample->address = take_if(&fields, type & PERF_SAMPLE_ADDR, 0);
    take_if(&fields, type & PERF_SAMPLE_ID, 0);
    take_if(&fields, type & PERF_SAMPLE_STREAM_ID, 0);
    sample->cpu = (uint32_t)take_if(&fields, type & PERF_SAMPLE_CPU, GLH_NO_CPU);
    sample->period =
        take_if(&fields, type & PERF_SAMPLE_PERIOD, attr->freq ? 1 : attr->sample_period);
    take_varying_fields(&fields, attr, sample);
    /* Above the low half, WEIGHT_STRUCT has latencies that are not the memory's. */
    sample->latency = (uint32_t)take_if(&fields, type & PERF_SAMPLE_WEIGHT_TYPE, 0);
    sample->data_source = take_if(&fields, type & PERF_SAMPLE_DATA_SRC, 0);
    sample->in_user_mode = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    sample->exact = record->misc & PERF_RECORD_MISC_EXACT_IP;
    return !fields.overrun;
}

void glh_perf_count_losses(const struct perf_event_header *record, struct glh_perf_losses *losses)
{
    struct glh_perf_fields fields = glh_perf_body(record);
    take_if(&fields, record->type == PERF_RECORD_LOST, 0);
    bool lost = record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES;
    losses->samples += take_if(&fields, lost, 0);
    losses->throttles += record->type == PERF_RECORD_THROTTLE;
}

enum glh_recovery glh_perf_recovery(const struct glh_perf_sample *sample)
{
    return (int64_t)sample->address > 0 ? GLH_ADDRESS_EXACT : GLH_LOST_NO_ADDRESS;
}

uint8_t glh_perf_access(uint64_t data_source)
{
    struct glh_data_source source = glh_data_source_decode(data_source);
    if (!source.load && !source.store)
        return 0;
    if (source.locked)
        return GLH_READ | GLH_WRITE | GLH_LOCKED;
    return source.load ? GLH_READ : GLH_WRITE;
}
