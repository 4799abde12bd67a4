#include "import/definitions.h"

struct glh_definitions {
    struct glh_writer *writer;
    GHashTable *counters; /* a mapping's name to its struct glh_owner_counters, in the recording */
    GHashTable *frames;   /* GBytes of a struct glh_frame with no id, to its id */
    GHashTable *threads;
    uint32_t modules;
};

glh_definitions *glh_definitions_new(struct glh_writer *writer)
{
    glh_definitions *definitions = g_new(glh_definitions, 1);
    *definitions = (glh_definitions){
        writer, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        g_hash_table_new(NULL, NULL)};
    return definitions;
}

void glh_definitions_free(glh_definitions *definitions)
{
    g_hash_table_unref(definitions->counters);
    g_hash_table_unref(definitions->frames);
    g_hash_table_unref(definitions->threads);
    g_free(definitions);
}

uint32_t glh_define_module(glh_definitions *definitions, struct glh_module *module,
                           const char *path)
{
    if (module->id)
        return module->id;
    module->id = ++definitions->modules;
    module->path = glh_write_string(definitions->writer, path);
    if (!glh_write(definitions->writer, GLH_CHUNK_MODULES, module))
        module->id = 0;
    return module->id;
}

uint32_t glh_define_frame(glh_definitions *definitions, struct glh_frame frame)
{
    g_autoptr(GBytes) key = g_bytes_new(&frame, sizeof frame);
    frame.id = GPOINTER_TO_UINT(g_hash_table_lookup(definitions->frames, key));
    if (frame.id)
        return frame.id;
    frame.id = g_hash_table_size(definitions->frames) + 1;
    if (!glh_writer_has_room(definitions->writer) ||
        !glh_write(definitions->writer, GLH_CHUNK_FRAMES, &frame))
        return frame.inner;
    g_hash_table_insert(definitions->frames, g_steal_pointer(&key), GUINT_TO_POINTER(frame.id));
    return frame.id;
}

void glh_define_thread(glh_definitions *definitions, uint32_t tid, const char *name)
{
    if (!g_hash_table_add(definitions->threads, GUINT_TO_POINTER(tid)) ||
        !glh_writer_has_room(definitions->writer))
        return;
    struct glh_thread thread = {.tid = tid};
    g_strlcpy(thread.name, name, sizeof thread.name);
    glh_write(definitions->writer, GLH_CHUNK_THREADS, &thread);
}

static struct glh_owner_counters *add_owner(glh_definitions *definitions, const char *name)
{
    if (!glh_writer_has_room(definitions->writer))
        return NULL;
    struct glh_owner owner = {.id = g_hash_table_size(definitions->counters) + 1,
                              .name = glh_write_string(definitions->writer, name),
                              .origin = g_str_has_prefix(name, "[stack") ? GLH_FROM_STACK
                                                                         : GLH_FROM_MMAP};
    glh_write(definitions->writer, GLH_CHUNK_OWNERS, &owner);
    struct glh_owner_counters *counters =
        glh_write(definitions->writer, GLH_CHUNK_COUNTERS,
                  &(struct glh_owner_counters){owner.id, .allocations = 1});
    g_hash_table_insert(definitions->counters, g_strdup(name), counters);
    return counters;
}

void glh_define_mapping(glh_definitions *definitions, const char *name, uint64_t start,
                        uint64_t bytes, struct glh_sample *sample)
{
    struct glh_owner_counters *counters =
        g_hash_table_lookup(definitions->counters, name) ?: add_owner(definitions, name);
    sample->target = counters ? GLH_TARGET_BLOCK : GLH_TARGET_UNKNOWN;
    if (!counters)
        return;
    counters->bytes = counters->most_bytes = counters->largest_block = MAX(counters->bytes, bytes);
    sample->owner = counters->owner;
    sample->block_bytes = bytes;
    sample->offset = (int64_t)(sample->address - start);
}

void glh_define_metadata(glh_definitions *definitions, const struct glh_definition *entries,
                         size_t count)
{
    for (const struct glh_definition *entry = entries; entry < entries + count; entry++)
        if ((entry->text && *entry->text) || entry->number)
            glh_write_metadata(definitions->writer, entry->key, entry->text, entry->number);
}
