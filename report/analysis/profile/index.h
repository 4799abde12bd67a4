/* Records by a key of up to four words, made on first use and kept in that order. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct glh_key {
    uint64_t words[4];
};

#define GLH_KEY(...) GLH_KEY_OF_FOUR(__VA_ARGS__, 0, 0, 0, 0)
#define GLH_KEY_OF_FOUR(a, b, c, d, ...)                                                           \
    (&(struct glh_key){{(uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d)}})

typedef struct glh_index {
    GHashTable *table;
    GPtrArray *records;
    size_t record_bytes;
} glh_index;

glh_index *glh_index_new(size_t record_bytes);
void glh_index_free(glh_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_index, glh_index_free)

/* A new record is zeroed. Its address lasts as long as the index. */
void *glh_index_get(glh_index *index, const struct glh_key *key);

/* NULL if there is none. */
void *glh_index_find(const glh_index *index, const struct glh_key *key);
