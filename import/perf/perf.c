#include "import/perf/perf.h"

#include <inttypes.h>

#include "format/metadata.h"
#include "format/perf_data_source.h"
#include "format/settings.h"
#include "import/definitions.h"
#include "import/perf/file.h"
#include "import/perf/processor.h"
#include "import/perf/spaces.h"
#include "util/error.h"

struct importer {
    glh_output *output;
    glh_definitions *definitions;
    struct glh_perf_header header;
    glh_perf_spaces *spaces;
    struct glh_perf_summary summary;
    GHashTable *missing; /* paths of binaries */
    uint64_t first_ns, last_ns, rate;
    uint64_t most_samples; /* of any process; its program names the recording */
    const char *program;
    struct glh_perf_losses losses;
    uint64_t unwritten;
};

static uint32_t module_id(struct importer *importer, struct glh_perf_module *module)
{
    if (module && !module->at_hand)
        g_hash_table_add(importer->missing, module->path);
    return module ? glh_define_module(importer->definitions, &module->record, module->path) : 0;
}

static char *name_of(const struct glh_perf_mapping *mapping)
{
    if (g_str_equal(mapping->name, GLH_PERF_ANONYMOUS))
        return g_strdup_printf("[anonymous 0x%" PRIx64 "]", mapping->origin);
    return mapping->name[0] == '[' ? g_strdup(mapping->name) : g_path_get_basename(mapping->name);
}

static void attribute(struct importer *importer, const struct glh_perf_space *space,
                      struct glh_sample *sample)
{
    struct glh_perf_module *module = glh_perf_module_at(space, sample->address);
    const struct glh_perf_mapping *mapping = glh_perf_mapping_at(space, sample->address);
    sample->target = GLH_TARGET_UNKNOWN;
    if (module && module->at_hand && module_id(importer, module)) {
        sample->target = GLH_TARGET_GLOBAL;
        sample->owner = module->record.id;
        sample->offset = (int64_t)(sample->address - module->record.bias);
    } else if (mapping) {
        g_autofree char *name = name_of(mapping);
        glh_define_mapping(importer->definitions, name, mapping->origin, mapping->bytes, sample);
    }
}

/* A chain has markers, the kernel's frames and the sampled instruction before the callers. */
static uint32_t stack_id(struct importer *importer, const struct glh_perf_space *space,
                         const struct glh_perf_sample *taken)
{
    struct glh_perf_fields chain = taken->callchain;
    uint32_t stack = 0;
    for (uint64_t depth = 0; chain.left && depth < GLH_DEFAULT_SETTINGS.depth;) {
        uint64_t address = glh_perf_take(&chain, 8);
        if ((int64_t)address <= 0 || (depth++ == 0 && taken->in_user_mode))
            continue;
        uint32_t module = module_id(importer, glh_perf_module_at(space, address - 1));
        stack =
            glh_define_frame(importer->definitions, (struct glh_frame){0, stack, address, module});
    }
    return stack;
}

/* GLH_SOURCE_AUTO for a sample of no memory access. */
static enum glh_source source_of(const struct importer *importer,
                                 const struct perf_event_attr *event,
                                 const struct glh_perf_sample *taken)
{
    if (glh_perf_access(taken->data_source))
        return glh_perf_hardware_source(&importer->header);
    bool faults = event->type == PERF_TYPE_SOFTWARE && event->sample_type & PERF_SAMPLE_ADDR &&
                  (event->config == PERF_COUNT_SW_PAGE_FAULTS ||
                   event->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
                   event->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    return faults ? GLH_SOURCE_FAULTS : GLH_SOURCE_AUTO;
}

static void count_sample(struct importer *importer, struct glh_perf_space *space,
                         const struct perf_event_attr *event, const struct glh_sample *sample)
{
    struct glh_perf_summary *summary = &importer->summary;
    summary->samples++;
    summary->kernel_samples += sample->target == GLH_TARGET_NONE;
    if (sample->source != GLH_SOURCE_FAULTS || !summary->source)
        summary->source = sample->source;
    importer->last_ns = MAX(importer->last_ns, sample->time_ns);
    importer->rate = event->freq ? event->sample_freq : 0;
    if (++space->samples > importer->most_samples && space->modules->len) {
        importer->most_samples = space->samples;
        importer->program = ((struct glh_perf_module *)space->modules->pdata[0])->path;
    }
}

static void add_sample(struct importer *importer, const struct perf_event_attr *event,
                       const struct glh_perf_sample *taken, enum glh_source source)
{
    struct glh_perf_space *space = glh_perf_space_of(importer->spaces, taken->pid);
    if (!importer->summary.samples)
        importer->first_ns = taken->time_ns;
    struct glh_sample sample = {
        .tid = taken->tid ?: UINT32_MAX, /* the idle task is 0, which no record may start with */
        .stack = stack_id(importer, space, taken),
        .time_ns = MAX(taken->time_ns, importer->first_ns) - importer->first_ns,
        .period = taken->period,
        .instruction = taken->instruction,
        .data_source = taken->data_source,
        .latency = taken->latency,
        .cpu = MIN(taken->cpu, GLH_NO_CPU),
        .source = source,
        .recovery = glh_perf_recovery(taken),
        .access = source == GLH_SOURCE_FAULTS ? GLH_FAULTED : glh_perf_access(taken->data_source)};
    sample.module = module_id(importer, glh_perf_module_at(space, taken->instruction));
    if (sample.recovery == GLH_ADDRESS_EXACT) {
        sample.address = taken->address;
        attribute(importer, space, &sample);
    }
    glh_define_thread(importer->definitions, sample.tid,
                      glh_perf_thread_name(importer->spaces, sample.tid) ?: "");
    count_sample(importer, space, event, &sample);
    importer->unwritten += !glh_output_add_sample(importer->output, &sample);
}

static void visit(void *context, const struct perf_event_attr *event,
                  const struct perf_event_header *record)
{
    struct importer *importer = context;
    /* Where the kernel keeps a total of the losses, perf appends it as one more such record. */
    if (record->type != PERF_RECORD_LOST || !(event->read_format & GLH_PERF_READ_LOST))
        glh_perf_count_losses(record, &importer->losses);
    glh_perf_spaces_apply(importer->spaces, record);
    struct glh_perf_sample taken;
    if (record->type != PERF_RECORD_SAMPLE || !glh_perf_decode_sample(event, record, &taken))
        return;
    if (glh_perf_samples_stores(&importer->header, event))
        taken.data_source = glh_data_source_with_operation(taken.data_source, true);
    enum glh_source source = source_of(importer, event, &taken);
    if (source)
        add_sample(importer, event, &taken, source);
    else
        importer->summary.other_samples++;
}

static void write_metadata(const struct importer *importer)
{
    const struct glh_definition metadata[] = {
        {GLH_META_SOURCE, glh_source_name(importer->summary.source)},
        {GLH_META_PROGRAM, importer->program},
        {GLH_META_HOST, importer->header.host},
        {GLH_META_RATE, .number = importer->rate},
        {GLH_META_WALL_NS, .number = importer->last_ns},
        {GLH_META_LOST_SAMPLES, .number = importer->losses.samples + importer->unwritten},
        {GLH_META_LOST_THROTTLED, .number = importer->losses.throttles},
        {GLH_META_NOTE_PREFIX "import",
         "Imported from perf, which does not see allocations: heap blocks appear only as the "
         "mappings that hold them. `glheap record` tells them apart."},
    };
    glh_define_metadata(importer->definitions, metadata, G_N_ELEMENTS(metadata));
}

static bool check_content(const struct importer *importer, GError **error)
{
    const char *architecture = importer->header.architecture ?: glh_perf_architecture;
    if (!g_str_equal(architecture, glh_perf_architecture) && importer->summary.samples)
        return glh_fail(error,
                        "it was recorded on %s, and this glheap reads only the samples of %s",
                        architecture, glh_perf_architecture);
    if (importer->summary.samples)
        return true;
    return glh_fail(error,
                    "it has no memory samples, and %" PRIu64 " of other kinds; record with `perf "
                    "mem record` or `perf c2c record`",
                    importer->summary.other_samples);
}

bool glh_perf_import(GBytes *perf_data, int64_t written_ns, glh_output *output,
                     struct glh_perf_summary *summary, GError **error)
{
    g_autoptr(glh_definitions) definitions = glh_definitions_new(&output->writer);
    g_autoptr(GHashTable) missing = g_hash_table_new(g_str_hash, g_str_equal);
    struct importer importer = {output, definitions, .missing = missing};
    glh_perf_header_init(&importer.header);
    importer.spaces = glh_perf_spaces_new(&importer.header, written_ns);
    bool imported = glh_perf_read(perf_data, &importer.header, visit, &importer, error) &&
                    check_content(&importer, error);
    if (imported)
        write_metadata(&importer);
    *summary = importer.summary;
    summary->missing_binaries = g_hash_table_size(missing);
    glh_perf_spaces_free(importer.spaces);
    glh_perf_header_clear(&importer.header);
    return imported;
}
