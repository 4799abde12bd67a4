/* The shapes of the simulated caches, and their text. Needs no libc. */
#pragma once
#include "base/text.h"
#include "format/tables.h"

/* A TLB is a cache whose lines are pages. */
struct glh_shape {
    uint64_t bytes, ways, line_bytes;
};

/* The first three equal their enum glh_sim_level. */
enum glh_cache_name {
    GLH_CACHE_L1,
    GLH_CACHE_L2,
    GLH_CACHE_L3,
    GLH_CACHE_TLB,
    GLH_CACHE_CODE,
    GLH_CACHE_COUNT
};

struct glh_geometry {
    struct glh_shape caches[GLH_CACHE_COUNT];
};

enum {
    GLH_MAX_WAYS = 4096,
    GLH_MANY_WAYS = 32, /* a cache with more is slow to simulate, and may not be very large */
    GLH_GEOMETRY_TEXT_BYTES = 200,
};

/* "l1", "l2", "l3", "tlb" and "i1": the options of sim and of the tool. */
extern const char *const glh_cache_names[GLH_CACHE_COUNT];

static inline uint64_t glh_shape_lines(struct glh_shape shape)
{
    return shape.bytes / shape.line_bytes;
}

static inline uint64_t glh_shape_sets(struct glh_shape shape)
{
    return glh_shape_lines(shape) / shape.ways;
}

/* Reads "SIZE,WAYS,LINE", or for the TLB "ENTRIES,WAYS,PAGE". Returns NULL, or why the text is no
 * possible cache. */
const char *glh_shape_parse(enum glh_cache_name cache, const char *text, struct glh_shape *shape);

/* NULL, or why possible caches cannot go together. */
const char *glh_geometry_fault(const struct glh_geometry *geometry);

void glh_text_add_shape(struct glh_text *text, enum glh_cache_name cache, struct glh_shape shape);

/* As GLH_META_GEOMETRY has it. */
void glh_text_add_geometry(struct glh_text *text, const struct glh_geometry *geometry);
