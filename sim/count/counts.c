#include "sim/count/counts.h"

#include "sim/model/memory.h"

enum { SLAB_BYTES = 256 << 10, FIRST_BUCKETS = 256 };

struct glh_slab {
    struct glh_slab *next;
    size_t used_words;
    uint64_t words[];
};

static void link_row(struct glh_counts *counts, struct glh_counted *row)
{
    struct glh_counted **bucket = glh_bucket_of(counts, row->key);
    row->next = *bucket;
    *bucket = row;
}

static void free_buckets(struct glh_counts *counts)
{
    if (counts->buckets)
        glh_sim_free(counts->buckets, counts->bucket_count * sizeof *counts->buckets);
}

static size_t words_per_row(const struct glh_counts *counts)
{
    return sizeof(struct glh_counted) / sizeof(uint64_t) + counts->words;
}

void glh_counts_each(const struct glh_counts *counts,
                     void (*visit)(void *data, struct glh_row_key key, void *row), void *data)
{
    for (struct glh_slab *slab = counts->slabs; slab; slab = slab->next) {
        for (size_t at = 0; at < slab->used_words; at += words_per_row(counts)) {
            struct glh_counted *row = (struct glh_counted *)&slab->words[at];
            visit(data, row->key, row->values);
        }
    }
}

static void relink(void *counts, struct glh_row_key key, void *row)
{
    (void)key;
    link_row(counts, (struct glh_counted *)row - 1);
}

static void grow(struct glh_counts *counts)
{
    free_buckets(counts);
    counts->bucket_count = counts->bucket_count ? counts->bucket_count * 2 : FIRST_BUCKETS;
    counts->buckets = glh_sim_allocate(counts->bucket_count * sizeof *counts->buckets);
    glh_counts_each(counts, relink, counts);
}

static struct glh_counted *new_row(struct glh_counts *counts)
{
    struct glh_slab *slab = counts->slabs;
    size_t words = words_per_row(counts);
    if (!slab || sizeof *slab + (slab->used_words + words) * sizeof(uint64_t) > SLAB_BYTES) {
        slab = glh_sim_allocate(SLAB_BYTES);
        slab->next = counts->slabs;
        counts->slabs = slab;
    }
    slab->used_words += words;
    return (struct glh_counted *)&slab->words[slab->used_words - words];
}

void *glh_counts_add(struct glh_counts *counts, struct glh_row_key key)
{
    if (counts->count++ >= counts->bucket_count / 2)
        grow(counts);
    struct glh_counted *row = new_row(counts);
    row->key = key;
    link_row(counts, row);
    return row->values;
}

void glh_counts_clear(struct glh_counts *counts)
{
    for (struct glh_slab *slab = counts->slabs, *next; slab; slab = next) {
        next = slab->next;
        glh_sim_free(slab, SLAB_BYTES);
    }
    free_buckets(counts);
    *counts = (struct glh_counts){.words = counts->words};
}
