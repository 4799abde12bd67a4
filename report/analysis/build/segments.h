/* Memory that processes share. merge.c calls these in order. */
#pragma once
#include "report/analysis/build/builder.h"
#include "report/symbols/binary/intervals.h"

/* The bytes of one file, or of one piece of anonymous memory, that some mappings have in common. */
struct glh_segment {
    struct glh_interval offsets, times;
    uint64_t address;   /* of its first byte, in a space that all processes have in common */
    bool is_shared;     /* or else one process had it alone */
    bool is_live;       /* at the end */
    glh_object *object; /* NULL if it is left to its owner's counters */
    struct glh_allocation_stack *stack;
};

static inline uint64_t glh_segment_bytes(const struct glh_segment *segment)
{
    return segment->offsets.end - segment->offsets.start;
}

/* For each of several recordings, as the prescan has added it; then once. */
void glh_segments_note(struct glh_builder *builder, const glh_recording *recording);
void glh_segments_find(struct glh_builder *builder);

/* For a part's `mappings`. */
GArray *glh_part_mappings_new(void);

/* Before anything else of the part: it chooses its owners' objects. */
void glh_segments_add(struct glh_part *part);

/* The shared segment that a sample's address lies in, and where in it; or NULL. */
const struct glh_segment *glh_part_segment(const struct glh_part *part,
                                           const struct glh_sample *sample, uint64_t *offset);

/* Adds each segment to its object's counts and peak, once. */
void glh_segments_count(struct glh_builder *builder);
