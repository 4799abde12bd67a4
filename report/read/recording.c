/* Looks things up in a recording that parse.c has read. */
#include "report/read/recording.h"

#include <stdlib.h>
#include <string.h>

static int compare_ids(const void *left, const void *right)
{
    return GLH_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* In records that are sorted by the id that they start with. Ids are usually dense. */
static const void *find_id(const GArray *records, size_t size, uint32_t id)
{
    if (id == 0 || records->len == 0)
        return NULL;
    if (id <= records->len && compare_ids(&id, records->data + (id - 1) * size) == 0)
        return records->data + (id - 1) * size;
    return bsearch(&id, records->data, records->len, size, compare_ids);
}

const char *glh_recording_string(const glh_recording *recording, uint32_t id)
{
    return id ? g_hash_table_lookup(recording->strings, GUINT_TO_POINTER(id)) : NULL;
}

const struct glh_module *glh_recording_module(const glh_recording *recording, uint32_t id)
{
    return find_id(recording->modules, sizeof(struct glh_module), id);
}

const struct glh_frame *glh_recording_frame(const glh_recording *recording, uint32_t id)
{
    return find_id(recording->frames, sizeof(struct glh_frame), id);
}

const struct glh_owner *glh_recording_owner(const glh_recording *recording, uint32_t id)
{
    return find_id(recording->owners, sizeof(struct glh_owner), id);
}

const struct glh_thread *glh_recording_thread(const glh_recording *recording, uint32_t tid)
{
    return find_id(recording->threads, sizeof(struct glh_thread), tid);
}

size_t glh_recording_stack(const glh_recording *recording, uint32_t stack,
                           const struct glh_frame *frames[GLH_MAX_DEPTH])
{
    size_t first = GLH_MAX_DEPTH;
    for (const struct glh_frame *frame = glh_recording_frame(recording, stack); frame && first > 0;
         frame = glh_recording_frame(recording, frame->inner))
        frames[--first] = frame;
    memmove(frames, frames + first, (GLH_MAX_DEPTH - first) * sizeof *frames);
    return GLH_MAX_DEPTH - first;
}

static int compare_key(const void *key, const void *entry)
{
    return strcmp(key, ((const struct glh_metadata *)entry)->key);
}

const struct glh_metadata *glh_recording_metadata(const glh_recording *recording, const char *key)
{
    const GArray *metadata = recording->metadata;
    return metadata->len ? bsearch(key, metadata->data, metadata->len, sizeof(struct glh_metadata),
                                   compare_key)
                         : NULL;
}

const char *glh_recording_text(const glh_recording *recording, const char *key)
{
    const struct glh_metadata *entry = glh_recording_metadata(recording, key);
    return entry ? entry->text : NULL;
}

uint64_t glh_recording_number(const glh_recording *recording, const char *key)
{
    const struct glh_metadata *entry = glh_recording_metadata(recording, key);
    return entry ? entry->number : 0;
}

const struct glh_count_table *glh_recording_table(const glh_recording *recording, const char *name)
{
    GLH_EACH_POINTER (const struct glh_count_table, table, recording->tables)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

int glh_table_column(const struct glh_count_table *table, const char *name)
{
    for (uint32_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i], name) == 0)
            return (int)i;
    return -1;
}

void glh_recording_free(glh_recording *recording)
{
    GArray *arrays[] = {recording->metadata, recording->modules,   recording->frames,
                        recording->owners,   recording->counters,  recording->threads,
                        recording->samples,  recording->heap_rows, recording->mappings};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_ptr_array_unref(recording->tables);
    g_bytes_unref(recording->names);
    g_hash_table_unref(recording->strings);
    g_free(recording->path);
    g_free(recording);
}
