#include "report/analysis/profile/index.h"

#include <string.h>

static guint hash_key(const void *pointer)
{
    const struct glh_key *key = pointer;
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key->words); i++)
        hash = (hash ^ hash >> 29 ^ key->words[i]) * 0x9e3779b97f4a7c15;
    return hash >> 32;
}

static gboolean keys_equal(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct glh_key)) == 0;
}

glh_index *glh_index_new(size_t record_bytes)
{
    glh_index index = {g_hash_table_new_full(hash_key, keys_equal, g_free, NULL), g_ptr_array_new(),
                       record_bytes};
    return g_memdup2(&index, sizeof index);
}

void glh_index_free(glh_index *index)
{
    g_hash_table_unref(index->table);
    g_ptr_array_unref(index->records);
    g_free(index);
}

/* Each record follows its key in one allocation. */
void *glh_index_find(const glh_index *index, const struct glh_key *key)
{
    struct glh_key *stored = g_hash_table_lookup(index->table, key);
    return stored ? stored + 1 : NULL;
}

void *glh_index_get(glh_index *index, const struct glh_key *key)
{
    void *record = glh_index_find(index, key);
    if (record)
        return record;
    struct glh_key *stored = g_malloc0(sizeof *key + index->record_bytes);
    *stored = *key;
    g_hash_table_add(index->table, stored);
    g_ptr_array_add(index->records, stored + 1);
    return stored + 1;
}
