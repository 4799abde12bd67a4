/* A hash table from three words to a row of words that never moves. The tool has neither libc nor
 * GLib, and replay must count in just the same way. */
#pragma once
#include <stddef.h>
#include <stdint.h>

struct glh_row_key {
    uint64_t a, b, c;
};

struct glh_counted {
    struct glh_counted *next;
    struct glh_row_key key;
    uint64_t values[];
};

/* Starts as {.words = N}. */
struct glh_counts {
    size_t words; /* in a row */
    size_t count;
    size_t bucket_count;
    struct glh_counted **buckets;
    struct glh_slab *slabs;
};

#define GLH_COUNTS_OF(type)                                                                        \
    {                                                                                              \
        .words = (sizeof(type) + 7) / 8                                                            \
    }

static inline struct glh_counted **glh_bucket_of(const struct glh_counts *counts,
                                                 struct glh_row_key key)
{
    uint64_t hash = key.a * 0x9e3779b97f4a7c15ULL + key.b * 0xc2b2ae3d27d4eb4fULL +
                    key.c * 0x165667b19e3779f9ULL;
    return &counts->buckets[hash >> (__builtin_clzll(counts->bucket_count) + 1)];
}

/* NULL if there is no such row. Inline, since passing a key through memory takes longer. */
static inline __attribute__((always_inline)) void *glh_counts_find(const struct glh_counts *counts,
                                                                   struct glh_row_key key)
{
    for (struct glh_counted *row = counts->count ? *glh_bucket_of(counts, key) : NULL; row;
         row = row->next)
        if (!((row->key.a ^ key.a) | (row->key.b ^ key.b) | (row->key.c ^ key.c)))
            return row->values;
    return NULL;
}

/* Adds a row of zeros for a key that has none. */
void *glh_counts_add(struct glh_counts *counts, struct glh_row_key key);

static inline __attribute__((always_inline)) void *glh_counts_at(struct glh_counts *counts,
                                                                 struct glh_row_key key)
{
    void *row = glh_counts_find(counts, key);
    return row ? row : glh_counts_add(counts, key);
}

/* In no useful order, but in the same one each run. */
void glh_counts_each(const struct glh_counts *counts,
                     void (*visit)(void *data, struct glh_row_key key, void *row), void *data);

/* Frees the rows. The table can be used again. */
void glh_counts_clear(struct glh_counts *counts);

static inline struct glh_row_key glh_counts_key(const void *row)
{
    return ((const struct glh_counted *)row - 1)->key;
}
