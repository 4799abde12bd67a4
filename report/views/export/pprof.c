/* pprof's gzipped protocol buffer. Joined messages read as one, so each string, function, location
 * and sample is written as a Profile of its own as soon as it is known. */
#include <math.h>
#include <zlib.h>

#include "report/views/common/phrases.h"
#include "report/views/export/export.h"
#include "report/views/pprof.pb-c.h"
#include "util/error.h"

#define MESSAGE(TYPE, ...)                                                                         \
    {                                                                                              \
        PROTOBUF_C_MESSAGE_INIT(&glh_pprof__##TYPE##__descriptor), __VA_ARGS__                     \
    }
#define WRITE_ONE(writer, member, element)                                                         \
    write_part(writer, &(GlhPprof__Profile)MESSAGE(profile, .n_##member = 1, .member = &(element)))

struct writer {
    const glh_profile *profile;
    GString *bytes;
    GHashTable *strings, *mappings, *functions, *locations; /* each gives an id */
};

static void write_part(struct writer *writer, const GlhPprof__Profile *part)
{
    size_t start = writer->bytes->len;
    g_string_set_size(writer->bytes, start + glh_pprof__profile__get_packed_size(part));
    glh_pprof__profile__pack(part, (uint8_t *)writer->bytes->str + start);
}

/* Gives each key a number from 1, and returns whether this one is new. */
static bool number_key(GHashTable *ids, const void *key, uint64_t *id)
{
    *id = GPOINTER_TO_SIZE(g_hash_table_lookup(ids, key));
    if (*id)
        return false;
    *id = g_hash_table_size(ids) + 1;
    return g_hash_table_insert(ids, (void *)key, GSIZE_TO_POINTER(*id));
}

static int64_t string_index(struct writer *writer, const char *text)
{
    uint64_t id;
    if (number_key(writer->strings, text ? text : "", &id)) {
        g_autofree char *printable = glh_printable(text ? text : "");
        WRITE_ONE(writer, strings, printable);
    }
    return id - 1;
}

/* It claims to have all its names, so that pprof looks for no binary. */
static uint64_t mapping_id(struct writer *writer, const char *module)
{
    int64_t path = string_index(writer, module);
    uint64_t id;
    if (number_key(writer->mappings, GSIZE_TO_POINTER(path), &id)) {
        GlhPprof__Mapping *mapping = &(GlhPprof__Mapping)MESSAGE(
            mapping, .id = id, .path = path, .has_functions = true, .has_files = true,
            .has_lines = true, .has_inlined_frames = true);
        WRITE_ONE(writer, mappings, mapping);
    }
    return id;
}

static uint64_t function_id(struct writer *writer, const struct glh_location *at)
{
    int64_t name = string_index(writer, at->function), file = string_index(writer, at->file);
    uint64_t id;
    if (number_key(writer->functions, GSIZE_TO_POINTER(file << 32 | name), &id)) {
        GlhPprof__Function *function =
            &(GlhPprof__Function)MESSAGE(function, .id = id, .name = name, .file = file);
        WRITE_ONE(writer, functions, function);
    }
    return id;
}

static uint64_t location_id(struct writer *writer, const struct glh_location *at)
{
    uint64_t id;
    if (!number_key(writer->locations, at, &id))
        return id;
    uint64_t mapping = mapping_id(writer, at->module);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (const struct glh_location *inlined = at; inlined; inlined = inlined->caller) {
        GlhPprof__Line line =
            MESSAGE(line, .function = function_id(writer, inlined), .line = inlined->line);
        g_ptr_array_add(lines, g_memdup2(&line, sizeof line));
    }
    GlhPprof__Location *location = &(GlhPprof__Location)MESSAGE(
        location, .id = id, .mapping = mapping, .address = at->address, .n_lines = lines->len,
        .lines = (GlhPprof__Line **)lines->pdata);
    WRITE_ONE(writer, locations, location);
    return id;
}

/* The values of a sample. The last four are the names that heap profiles use. */
enum { SAMPLES, COST, ALLOC_OBJECTS, ALLOC_SPACE, INUSE_OBJECTS, INUSE_SPACE, VALUE_COUNT };

/* `path` is NULL for an allocation. */
static void write_sample(struct writer *writer, const glh_object *object,
                         const struct glh_stack *callers, const struct glh_call_path *path,
                         int64_t *values)
{
    g_autoptr(GArray) locations = g_array_new(false, false, sizeof(uint64_t));
    for (const struct glh_stack *stack = callers; stack; stack = stack->inner)
        g_array_prepend_vals(locations, &(uint64_t){location_id(writer, stack->call)}, 1);
    if (path)
        g_array_prepend_vals(locations, &(uint64_t){location_id(writer, path->access_row->code)},
                             1);

    g_autofree char *site = glh_place(object->site);
    const struct glh_field *field = path ? path->access_row->field : NULL;
    const char *const texts[][2] = {
        {"object", object->name},
        {"site", *site ? g_intern_string(site) : "unknown"},
        {"kind", glh_object_kind_name(object->kind)},
        {"type", object->type ? object->type->name : "unknown"},
        {"field", field ? field->name : "unknown"},
        {"level", glh_level_key(path ? path->level : GLH_LEVEL_UNKNOWN)},
    };
    GlhPprof__Label labels[G_N_ELEMENTS(texts)], *pointers[G_N_ELEMENTS(texts)];
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        int64_t key = string_index(writer, texts[i][0]), text = string_index(writer, texts[i][1]);
        labels[i] = (GlhPprof__Label)MESSAGE(label, .key = key, .text = text);
        pointers[i] = &labels[i];
    }
    GlhPprof__Sample *sample = &(GlhPprof__Sample)MESSAGE(
        sample, .n_locations = locations->len, .locations = (uint64_t *)locations->data,
        .n_values = VALUE_COUNT, .values = values, .n_labels = G_N_ELEMENTS(texts),
        .labels = pointers);
    WRITE_ONE(writer, samples, sample);
}

static void write_cost(struct writer *writer, const struct glh_call_path *path)
{
    int64_t values[VALUE_COUNT] = {
        [SAMPLES] = path->samples, [COST] = llround(glh_export_cost(writer->profile, path->cost))};
    write_sample(writer, path->access_row->object, path->callers, path, values);
}

static void write_allocations(struct writer *writer, const glh_object *object)
{
    const struct glh_heap_counts *heap = &object->heap;
    int64_t rest[VALUE_COUNT] = {
        [ALLOC_OBJECTS] = heap->allocations, heap->bytes, heap->live_blocks, heap->live_bytes};
    GLH_EACH (const struct glh_allocation_stack, stack, object->stacks) {
        int64_t values[VALUE_COUNT] = {[ALLOC_OBJECTS] = stack->allocations,
                                       stack->bytes,
                                       stack->live_blocks,
                                       stack->live_bytes};
        write_sample(writer, object, stack->stack, NULL, values);
        for (size_t i = 0; i < VALUE_COUNT; i++)
            rest[i] -= values[i];
    }
    if (rest[ALLOC_OBJECTS] > 0) /* blocks with no call stack */
        write_sample(writer, object, NULL, NULL, rest);
}

static GlhPprof__Unit make_unit(struct writer *writer, const char *measure, const char *name)
{
    GlhPprof__Unit unit = MESSAGE(unit, .measure = string_index(writer, measure));
    unit.unit = string_index(writer, name);
    return unit;
}

static void write_heading(struct writer *writer)
{
    const glh_profile *profile = writer->profile;
    string_index(writer, "");             /* must be the first */
    mapping_id(writer, profile->program); /* so must this */
    const struct glh_source_traits *source = glh_source(profile->source);
    const char *const names[VALUE_COUNT][2] = {
        {"samples", "count"},       {source->pprof_type, source->is_time ? "nanoseconds" : "count"},
        {"alloc_objects", "count"}, {"alloc_space", "bytes"},
        {"inuse_objects", "count"}, {"inuse_space", "bytes"}};
    GlhPprof__Unit units[VALUE_COUNT], *pointers[VALUE_COUNT];
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        units[i] = make_unit(writer, names[i][0], names[i][1]);
        pointers[i] = &units[i];
    }
    int64_t comment = string_index(writer, source->name);
    write_part(writer,
               &(GlhPprof__Profile)MESSAGE(
                   profile, .n_units = VALUE_COUNT, .units = pointers,
                   .default_measure = units[profile->total.cost > 0 ? COST : INUSE_SPACE].measure,
                   .started_ns = profile->started_ns, .duration_ns = profile->wall_ns,
                   .period_unit = &units[COST], .period = 1, .n_comments = 1,
                   .comments = &comment));
}

static bool append_gzipped(const GString *bytes, GString *out, GError **error)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16 };
    z_stream stream = {.next_in = (Bytef *)bytes->str, .avail_in = bytes->len};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL, 0);
    size_t start = out->len;
    stream.avail_out = deflateBound(&stream, bytes->len);
    stream.next_out = (Bytef *)g_string_set_size(out, start + stream.avail_out)->str + start;
    int status = deflate(&stream, Z_FINISH);
    g_string_truncate(out, start + stream.total_out);
    deflateEnd(&stream);
    return status == Z_STREAM_END || glh_fail(error, "cannot compress it: %s", zError(status));
}

bool glh_export_pprof(const glh_profile *profile, GString *out, GError **error)
{
    if (!profile->heap.allocations && !glh_export_needs_costs(profile, error))
        return false;
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GHashTable) strings = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) mappings = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
    struct writer writer = {profile, bytes, strings, mappings, functions, locations};
    write_heading(&writer);
    GLH_EACH_POINTER (struct glh_call_path, path, profile->paths)
        write_cost(&writer, path);
    GLH_EACH_POINTER (const glh_object, object, profile->objects)
        if (object->kind == GLH_OBJECT_HEAP)
            write_allocations(&writer, object);
    return append_gzipped(bytes, out, error);
}
