#include "import/attach/recorder.h"

#include <unistd.h>

#include "arch_cpu.h"
#include "format/metadata.h"
#include "import/attach/frames.h"
#include "import/attach/status.h"
#include "import/definitions.h"
#include "sampler/path.h"
#include "sampler/perf/reader.h"

enum {
    MOST_FRAMES = 256,
    ALLOCATOR_FRAMES = 6,    /* how deep an allocator's own calls go */
    REFRESH_NS = 1000000000, /* of the mappings, when nothing says that they changed */
    REFRESH_COST = 50,       /* they are read for at most one part in so many of the time */
};

struct glh_recorder {
    struct glh_recorder_start start;
    uint64_t start_since_1970_ns;
    struct glh_process_status first, last;
    glh_space *space; /* NULL until the first sample, as are the next two */
    glh_output *output;
    glh_definitions *definitions;
    GHashTable *allocator_code; /* by address: whether it is the allocator's */
    GHashTable *stack_pointers; /* by thread: the latest */
    GHashTable *shared; /* by start: the latest struct glh_shared_mapping that was written */
    uint32_t listed, unlisted;
    uint64_t begun_ns, refreshed_ns, next_refresh_ns;
    bool has_new_code;
    uint64_t samples, unwritten;
};

static uint64_t now_ns(void)
{
    return g_get_monotonic_time() * 1000;
}

glh_recorder *glh_recorder_new(struct glh_recorder_start start)
{
    glh_recorder *recorder = g_new(glh_recorder, 1);
    *recorder = (glh_recorder){start, g_get_real_time() * 1000 - (now_ns() - start.time_ns),
                               .allocator_code = g_hash_table_new(NULL, NULL),
                               .shared = g_hash_table_new(NULL, NULL),
                               .stack_pointers = g_hash_table_new(NULL, NULL)};
    glh_status_read(start.pid, &recorder->last);
    recorder->first = start.is_new ? (struct glh_process_status){0} : recorder->last;
    return recorder;
}

void glh_recorder_free(glh_recorder *recorder)
{
    g_clear_pointer(&recorder->space, glh_space_free);
    g_clear_pointer(&recorder->definitions, glh_definitions_free);
    g_clear_pointer(&recorder->output, glh_output_free);
    g_hash_table_unref(recorder->allocator_code);
    g_hash_table_unref(recorder->stack_pointers);
    g_hash_table_unref(recorder->shared);
    g_free(recorder);
}

static void begin(glh_recorder *recorder)
{
    if (recorder->output)
        return;
    recorder->output = glh_output_new(recorder->start.settings->max_size);
    recorder->output->writer.header->run_id = recorder->start.run_id;
    recorder->output->writer.header->flags |= recorder->start.is_descendant ? GLH_DESCENDANT : 0;
    recorder->definitions = glh_definitions_new(&recorder->output->writer);
    recorder->space = glh_space_new(recorder->start.pid);
    recorder->begun_ns = recorder->refreshed_ns = now_ns();
}

/* Reading the mappings holds a lock that the process's own mmap needs. */
static void refresh(glh_recorder *recorder)
{
    uint64_t before = now_ns();
    if (before < recorder->next_refresh_ns && !recorder->has_new_code)
        return;
    glh_space_refresh(recorder->space);
    recorder->refreshed_ns = now_ns();
    recorder->next_refresh_ns = before + REFRESH_COST * (recorder->refreshed_ns - before);
    if (recorder->has_new_code) {
        g_hash_table_remove_all(recorder->allocator_code);
        glh_forget_paths();
    }
    recorder->has_new_code = false;
}

void glh_recorder_note_mapping(glh_recorder *recorder)
{
    recorder->has_new_code = true;
}

static uint32_t module_id(glh_recorder *recorder, struct glh_loaded_binary *binary)
{
    return binary ? glh_define_module(recorder->definitions, &binary->record, binary->path) : 0;
}

static uint32_t add_frame(glh_recorder *recorder, uint32_t inner, uint64_t address)
{
    uint32_t module = module_id(recorder, glh_space_binary_at(recorder->space, address - 1));
    return glh_define_frame(recorder->definitions, (struct glh_frame){0, inner, address, module});
}

static bool is_in_allocator(glh_recorder *recorder, const struct glh_outside_frame *frames,
                            size_t count)
{
    for (size_t i = 0; i < MIN(count, ALLOCATOR_FRAMES); i++) {
        void *key = GSIZE_TO_POINTER(frames[i].address), *answer;
        if (!g_hash_table_lookup_extended(recorder->allocator_code, key, NULL, &answer)) {
            answer = GINT_TO_POINTER(glh_is_in_allocator(recorder->space, frames[i].address - 1));
            g_hash_table_insert(recorder->allocator_code, key, answer);
        }
        if (answer)
            return true;
    }
    return false;
}

/* A fiber's stack can be a block of the heap, so a mapping is a stack only above a stack pointer.
 */
static bool is_above(const struct glh_live_mapping *mapping, uint64_t sp, uint64_t address)
{
    return mapping && sp >= mapping->start && sp < mapping->end && address >= sp - GLH_RED_ZONE;
}

static gboolean is_near_stack_pointer(G_GNUC_UNUSED void *tid, void *sp, void *address)
{
    enum { USUAL_FRAMES_BYTES = 16 << 10 };
    return GPOINTER_TO_SIZE(address) - GPOINTER_TO_SIZE(sp) < USUAL_FRAMES_BYTES;
}

static bool find_local(glh_recorder *recorder, const struct glh_outside_frame *frames, size_t count,
                       struct glh_sample *sample)
{
    for (size_t i = 1; i < count; i++) {
        if (sample->address >= frames[0].sp - GLH_RED_ZONE && sample->address < frames[i].sp) {
            sample->owner = add_frame(recorder, 0, frames[i - 1].address);
            sample->offset = (int64_t)(sample->address - frames[i].sp);
            return true;
        }
    }
    return false;
}

/* The kernel shows anonymous shared memory and System V's as deleted files. */
static uint64_t device_of(const struct glh_live_mapping *mapping)
{
    return g_str_equal(mapping->name, "/dev/zero (deleted)") ? GLH_DEVICE_ANONYMOUS
           : g_str_has_prefix(mapping->name, "/SYSV")        ? GLH_DEVICE_SYSTEM_V
                                                             : mapping->device;
}

static void list_shared(glh_recorder *recorder, const struct glh_live_mapping *mapping,
                        const struct glh_sample *sample)
{
    void *key = GSIZE_TO_POINTER(mapping->start);
    struct glh_shared_mapping *old = g_hash_table_lookup(recorder->shared, key);
    struct glh_shared_mapping record = {
        recorder->listed + 1, sample->owner,  mapping->start,       mapping->end - mapping->start,
        device_of(mapping),   mapping->inode, mapping->file_offset, old ? sample->time_ns : 0};
    if (old && old->inode == record.inode && old->offset == record.offset &&
        old->bytes == record.bytes)
        return;
    if (old)
        old->to_ns = sample->time_ns;
    struct glh_writer *writer = &recorder->output->writer;
    void *stored =
        glh_writer_has_room(writer) ? glh_write(writer, GLH_CHUNK_MAPPINGS, &record) : NULL;
    g_hash_table_insert(recorder->shared, key, stored);
    recorder->listed++;
    recorder->unlisted |= !stored;
}

static void find_in_file(glh_recorder *recorder, const struct glh_live_mapping *mapping,
                         struct glh_sample *sample)
{
    g_autofree char *name = g_path_get_basename(mapping->name);
    bool has_name = device_of(mapping) == mapping->device;
    glh_define_mapping(recorder->definitions, has_name ? name : "shared memory", mapping->start,
                       mapping->end - mapping->start, sample);
    if (mapping->is_shared && sample->owner)
        list_shared(recorder, mapping, sample);
}

static void find_target(glh_recorder *recorder, const struct glh_outside_frame *frames,
                        size_t count, struct glh_sample *sample)
{
    const struct glh_live_mapping *mapping = glh_space_mapping_at(recorder->space, sample->address);
    struct glh_loaded_binary *binary = glh_space_binary_at(recorder->space, sample->address);
    if (find_local(recorder, frames, count, sample) ||
        (mapping && g_str_equal(mapping->name, "[stack]")) ||
        g_hash_table_find(recorder->stack_pointers, is_near_stack_pointer,
                          GSIZE_TO_POINTER(sample->address))) {
        sample->target = GLH_TARGET_STACK;
    } else if (module_id(recorder, binary)) {
        sample->target = GLH_TARGET_GLOBAL;
        sample->owner = binary->record.id;
        sample->offset = (int64_t)(sample->address - binary->record.bias);
    } else if (mapping && (mapping->inode || mapping->is_shared)) {
        find_in_file(recorder, mapping, sample);
    } else if (mapping || sample->recovery == GLH_ADDRESS_EXACT) {
        sample->target = GLH_TARGET_UNTAGGED; /* what is in no mapping has been freed since */
    } else {
        sample->recovery = GLH_LOST_REGISTERS;
        sample->address = 0;
    }
}

static void note_thread(glh_recorder *recorder, uint32_t tid, uint64_t sp)
{
    if (!g_hash_table_insert(recorder->stack_pointers, GUINT_TO_POINTER(tid), GSIZE_TO_POINTER(sp)))
        return;
    g_autofree char *file = g_strdup_printf("task/%u/comm", tid);
    g_autofree char *name = glh_proc_text(recorder->start.pid, file);
    glh_define_thread(recorder->definitions, tid, name ? g_strchomp(name) : "");
}

static void resolve(glh_recorder *recorder, struct glh_outside_thread *thread,
                    struct glh_sample *sample)
{
    bool has_address =
        sample->recovery >= GLH_ADDRESS_EXACT && sample->recovery <= GLH_ADDRESS_OBJECT_ONLY;
    if (has_address && !glh_space_mapping_at(recorder->space, sample->address))
        refresh(recorder);
    uint64_t depth = recorder->start.settings->depth;
    bool may_be_local =
        has_address && is_above(glh_space_mapping_at(recorder->space, sample->address),
                                thread->state.stack.start, sample->address);
    struct glh_outside_frame frames[MOST_FRAMES];
    size_t count = glh_unwind_thread(thread, may_be_local ? sample->address : 0, frames,
                                     may_be_local ? MOST_FRAMES : depth + 1);
    for (size_t i = 1; i < MIN(count, depth + 1); i++)
        sample->stack = add_frame(recorder, sample->stack, frames[i].address);
    sample->module = module_id(recorder, glh_space_binary_at(recorder->space, sample->instruction));
    if (is_in_allocator(recorder, frames, count))
        sample->target = GLH_TARGET_ALLOCATOR;
    else if (has_address)
        find_target(recorder, frames, count, sample);
}

/* The sampler remembers code by its address, which means something else in each process. */
static void turn_to(const glh_recorder *recorder)
{
    static uint64_t last_begun_ns;
    if (last_begun_ns != recorder->begun_ns)
        glh_forget_paths();
    last_begun_ns = recorder->begun_ns;
}

static bool read_sample(glh_recorder *recorder, const struct glh_perf_event *event,
                        const struct perf_event_header *record, struct glh_outside_thread *thread,
                        struct glh_raw_sample *raw)
{
    thread->state.registers.uc_link = &thread->state.registers;
    struct glh_record_reading reading = {{&recorder->start.choice->plan, event, &thread->state,
                                          g_rand_int(recorder->output->lanes)}};
    struct glh_other_process process = glh_reach_thread(thread);
    turn_to(recorder);
    glh_other_process = &process;
    bool is_kept = glh_read_record(&reading, record, raw);
    glh_other_process = NULL;
    return is_kept;
}

void glh_recorder_add(glh_recorder *recorder, const struct glh_perf_event *event,
                      const struct perf_event_header *record)
{
    begin(recorder);
    if (recorder->has_new_code || now_ns() - recorder->refreshed_ns > REFRESH_NS)
        refresh(recorder);
    struct glh_outside_thread thread = {recorder->space, recorder->start.pid};
    struct glh_raw_sample raw;
    if (!read_sample(recorder, event, record, &thread, &raw))
        return;
    struct glh_sample sample = {.tid = raw.tid,
                                .time_ns = raw.time_ns - MIN(raw.time_ns, recorder->start.time_ns),
                                .period = raw.period,
                                .instruction = raw.instruction,
                                .address = raw.address,
                                .data_source = raw.data_source,
                                .latency = raw.latency,
                                .cpu = raw.cpu,
                                .width = raw.width,
                                .source = raw.source,
                                .recovery = raw.recovery,
                                .access = raw.access};
    note_thread(recorder, raw.tid, thread.state.stack.start);
    resolve(recorder, &thread, &sample);
    recorder->samples++;
    recorder->unwritten += !glh_output_add_sample(recorder->output, &sample);
}

bool glh_recorder_poll(glh_recorder *recorder)
{
    struct glh_process_status status;
    if (!glh_status_read(recorder->start.pid, &status) || status.birth != recorder->last.birth)
        return false;
    recorder->last = status;
    return !status.has_exited;
}

uint64_t glh_recorder_samples(const glh_recorder *recorder)
{
    return recorder->samples;
}

GBytes *glh_recorder_finish(glh_recorder *recorder, uint64_t time_ns, struct glh_perf_losses losses,
                            uint64_t unsampled_threads, uint64_t turned_away)
{
    begin(recorder);
    const struct glh_sampling_status *status = &recorder->start.choice->status;
    const struct glh_process_status *first = &recorder->first, *last = &recorder->last;
    struct glh_loaded_binary *program = glh_space_program(recorder->space);
    module_id(recorder, program);
    const struct glh_definition metadata[] = {
        {GLH_META_SOURCE, glh_source_name(status->source)},
        {GLH_META_WHY_NOT, status->why_not},
        {GLH_META_PROGRAM, program ? program->path : NULL},
        {GLH_META_HOST, g_get_host_name()},
        {GLH_META_MACHINE, GLH_MACHINE},
        {GLH_META_PAGE_BYTES, .number = sysconf(_SC_PAGESIZE)},
        {GLH_META_LINE_BYTES, .number = GLH_LINE_BYTES},
        {GLH_META_PID, .number = recorder->start.pid},
        {GLH_META_RATE, .number = status->rate},
        {GLH_META_START_NS, .number = recorder->start_since_1970_ns},
        {GLH_META_WALL_NS, .number = time_ns - MIN(time_ns, recorder->start.time_ns)},
        {GLH_META_USER_NS, .number = last->user_ns - first->user_ns},
        {GLH_META_SYSTEM_NS, .number = last->system_ns - first->system_ns},
        {GLH_META_PAGE_FAULTS, .number = last->page_faults - first->page_faults},
        {GLH_META_LOST_SAMPLES, .number = losses.samples + recorder->unwritten},
        {GLH_META_LOST_THROTTLED, .number = losses.throttles},
        {GLH_META_TURNED_AWAY, .number = turned_away},
        {GLH_META_LOST_THREADS, .number = unsampled_threads},
        {GLH_META_NOTE_PREFIX "source", status->note},
        {GLH_META_NOTE_PREFIX "outside",
         "Sampled from outside, which sees no allocations. Heap data is named by the variable and "
         "type through which it was accessed, so one block can have several names, and no size."},
    };
    glh_define_metadata(recorder->definitions, metadata, G_N_ELEMENTS(metadata));
    glh_write_metadata(&recorder->output->writer, GLH_META_LOST_MAPPINGS, NULL, recorder->unlisted);
    return glh_output_finish(recorder->output);
}
