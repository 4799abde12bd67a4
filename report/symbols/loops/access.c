#include "report/symbols/loops/access.h"

#include <stdlib.h>

#include "format/sources.h"
#include "report/symbols/dwarf/variables.h"
#include "report/symbols/loops/pattern.h"

_Static_assert((int)GLH_ACCESS_CALLERS <= GLH_GRAPH_CALLERS, "a graph holds a whole path");

enum {
    CACHED_DATAFLOWS = 16,
    LONGEST_STREAM_STEP = 64,
    SHORT_LOOP_ITERATIONS = 64,
    HOT_PATHS = 64
};

/* Reading an interpreter's main loop takes a good part of a second, and each of its accesses costs
 * little. An access with 2% of the cost is worth 16 KiB of code. */
enum { ALWAYS_READ_BYTES = 3 << 10 };
static const double bytes_for_all_cost = 800 << 10;

/* A path with less of the samples is too cool to be worth reading. */
static const double hot_share = 0.002;
static const double callers_share = 0.01; /* and with less than this, worth reading its callers */
static const double start_share = 0.05;   /* or worth reading them for a stream */

/* Lesser accesses are read only while the report is still quick, and their callers give way first.
 */
static const double major_share = 0.025;
enum { NODES_FOR_MINOR_ACCESSES = 15000 };

struct cached_dataflow {
    glh_binary *binary;
    struct glh_access_path path; /* from the function's start, with the callers that were read */
    struct glh_dataflow *flow;   /* or NULL */
};

struct glh_access_reader {
    struct cached_dataflow kept[CACHED_DATAFLOWS];
    size_t next;
    size_t nodes_read;
};

glh_access_reader *glh_access_reader_new(void)
{
    return g_new0(glh_access_reader, 1);
}

void glh_access_reader_free(glh_access_reader *reader)
{
    for (size_t i = 0; i < CACHED_DATAFLOWS; i++)
        g_clear_pointer(&reader->kept[i].flow, glh_dataflow_free);
    g_free(reader);
}

static double bytes_to_read(glh_binary *binary, const struct glh_access_path *path)
{
    double bytes = 0;
    for (size_t i = 0; i <= GLH_ACCESS_CALLERS; i++) {
        uint64_t address = i ? path->callers[i - 1] : path->instruction;
        struct glh_function_code code;
        if (address && glh_binary_function(binary, address, &code))
            bytes += (double)(code.end - code.start);
    }
    return bytes;
}

static struct glh_dataflow *dataflow_of(glh_access_reader *reader, glh_binary *binary,
                                        const struct glh_access_path *whole, size_t callers,
                                        double share)
{
    struct glh_function_code code;
    if (!glh_binary_function(binary, whole->instruction, &code))
        return NULL;
    struct glh_access_path path = {code.start};
    memcpy(path.callers, whole->callers, callers * sizeof path.callers[0]);
    for (struct cached_dataflow *kept = reader->kept; kept < reader->kept + CACHED_DATAFLOWS;
         kept++)
        if (kept->binary == binary && memcmp(&kept->path, &path, sizeof path) == 0)
            return kept->flow;
    if (bytes_to_read(binary, &path) > MAX(ALWAYS_READ_BYTES, share * bytes_for_all_cost) ||
        (share < major_share && reader->nodes_read > NODES_FOR_MINOR_ACCESSES * (callers ? 1 : 2)))
        return NULL;
    struct cached_dataflow *kept = &reader->kept[reader->next++ % CACHED_DATAFLOWS];
    g_clear_pointer(&kept->flow, glh_dataflow_free);
    struct glh_graph *graph =
        glh_graph_new(binary, &(struct glh_graph_request){code.start, path.callers, callers, true});
    reader->nodes_read += graph ? graph->nodes->len : 0;
    *kept =
        (struct cached_dataflow){binary, path, graph ? glh_dataflow_new(graph, NULL, NULL) : NULL};
    return kept->flow;
}

/* The callers' loops add nothing to a chase. Of a stream they tell only where it starts. */
static bool is_whole_story(const struct glh_access_shape *shape, double share)
{
    const struct glh_access_loop *loop = &shape->loops[0];
    bool is_stream = loop->stride && llabs(loop->stride) < LONGEST_STREAM_STEP &&
                     (!loop->iterations || loop->iterations > SHORT_LOOP_ITERATIONS);
    bool wants_start = shape->loop_count == 1 && share >= start_share;
    return shape->loop_count &&
           (loop->stride_kind == GLH_MOVES_CHASED || (is_stream && !wants_start));
}

bool glh_access_read(glh_access_reader *reader, glh_binary *binary,
                     const struct glh_access_path *path, double share,
                     struct glh_access_shape *shape)
{
    if (glh_pattern_recall(binary, path, true, shape))
        return true;
    struct glh_dataflow *flow = dataflow_of(reader, binary, path, 0, share);
    if (!flow)
        return glh_pattern_recall(binary, path, false, shape);
    if (!glh_pattern_from_dataflow(flow, path->instruction, shape))
        return false;
    bool wants_callers = share >= callers_share && !is_whole_story(shape, share);
    for (size_t callers = wants_callers ? GLH_ACCESS_CALLERS : 0; callers; callers--) {
        flow =
            path->callers[callers - 1] ? dataflow_of(reader, binary, path, callers, share) : NULL;
        if (flow && glh_pattern_from_dataflow(flow, path->instruction, shape))
            break;
    }
    glh_pattern_remember(binary, path, shape);
    return true;
}

/* The samples of one instruction under one stack. */
struct hot_access {
    uint64_t instruction;
    uint32_t module, stack;
    double weight;
};

static unsigned hash_access(const void *data)
{
    const struct hot_access *access = data;
    return access->instruction * 31 + access->stack;
}

static gboolean accesses_are_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct hot_access, weight)) == 0;
}

static int heaviest_first(const void *left, const void *right)
{
    return GLH_ORDER((*(struct hot_access *const *)right)->weight,
                     (*(struct hot_access *const *)left)->weight);
}

static double weight_of(const struct glh_sample *sample)
{
    bool has_latency = glh_source(sample->source)->has_levels;
    return (double)sample->period * (has_latency ? MAX(sample->latency, 1) : 1);
}

/* Returns the weight of all samples. */
static double gather_accesses(const glh_recording *recording, GPtrArray *accesses)
{
    g_autoptr(GHashTable) known = g_hash_table_new(hash_access, accesses_are_equal);
    double total = 0;
    GLH_EACH (struct glh_sample, sample, recording->samples) {
        total += weight_of(sample);
        if ((sample->target < GLH_TARGET_BLOCK || sample->target > GLH_TARGET_THREAD_LOCAL) &&
            sample->target != GLH_TARGET_UNTAGGED)
            continue;
        struct hot_access key = {sample->instruction, sample->module, sample->stack};
        struct hot_access *access = g_hash_table_lookup(known, &key);
        if (!access) {
            g_hash_table_add(known, access = g_memdup2(&key, sizeof key));
            g_ptr_array_add(accesses, access);
        }
        access->weight += weight_of(sample);
    }
    return total;
}

static struct glh_access_path path_of(const glh_recording *recording,
                                      const struct hot_access *access, uint64_t bias)
{
    const struct glh_frame *frames[GLH_MAX_DEPTH];
    size_t depth = MIN(glh_recording_stack(recording, access->stack, frames), GLH_ACCESS_CALLERS);
    struct glh_access_path path = {access->instruction - bias};
    for (size_t i = 0; i < depth && frames[i]->module == access->module; i++)
        path.callers[i] = frames[i]->address - 1 - bias;
    return path;
}

static double weight_nearby(const GPtrArray *accesses, const struct hot_access *own)
{
    double weight = 0;
    GLH_EACH_POINTER (struct hot_access, other, accesses)
        if (other->stack == own->stack && glh_access_is_near(other->instruction, own->instruction))
            weight += other->weight;
    return weight;
}

void glh_access_read_hot(glh_symbols *symbols, const glh_recording *recording)
{
    g_autoptr(GPtrArray) accesses = g_ptr_array_new_with_free_func(g_free);
    double total = gather_accesses(recording, accesses);
    g_ptr_array_sort(accesses, heaviest_first);
    g_ptr_array_set_size(accesses, MIN(accesses->len, HOT_PATHS));
    g_autoptr(glh_access_reader) reader = glh_access_reader_new();
    GLH_EACH_POINTER (struct hot_access, access, accesses) {
        const struct glh_module *module = glh_recording_module(recording, access->module);
        if (!module || access->weight <= hot_share * total)
            continue;
        glh_binary *binary = glh_symbols_binary(symbols, access->module);
        struct glh_access_path path = path_of(recording, access, module->bias);
        struct glh_access_shape shape;
        if (glh_access_read(reader, binary, &path, weight_nearby(accesses, access) / total,
                            &shape) &&
            shape.origin.global)
            glh_binary_global(binary, shape.origin.global); /* so that its name is packed */
    }
}
