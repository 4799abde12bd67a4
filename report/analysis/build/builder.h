/* What the files that build a profile share. merge.c calls them in order. */
#pragma once
#include "report/analysis/profile/index.h"
#include "report/analysis/profile/profile.h"

struct glh_builder {
    glh_profile *profile;

    /* These belong to the profile. */
    glh_index *objects, *stacks, *fields, *seen_accesses, *access_rows, *paths;
    glh_index *groups[GLH_GROUPING_COUNT];
    GArray *empty;
    GPtrArray *no_pointers;

    /* These last only while it is built. */
    glh_index *object_costs; /* since glh_object_costs_flush */
    glh_index *allocation_stacks, *type_votes, *exact_costs, *holdings, *contention, *conflicts,
        *spellings;
    GHashTable *phase_names;     /* also of those outside the window */
    GHashTable *symbol_warnings; /* by process */
    GArray *mappings;            /* see segments.h; NULL with one process */
    GPtrArray *segments;
    uint32_t next_mapping;
    uint64_t shared_bytes;
    GRand *random;
    uint32_t sample_stride; /* one in so many goes into the profile's samples */

    /* Of the whole run, whatever the window. */
    double samples_taken, periods;
    uint64_t paused_period;
    uint64_t set_aside[GLH_SOURCE_COUNT]; /* samples in another unit */
};

/* One recording while it is added. Recordings are freed one by one, so an analysis takes what it
 * needs of one here. */
struct glh_part {
    struct glh_builder *builder;
    glh_profile *profile;
    const glh_recording *recording;
    glh_symbols *symbols;
    uint32_t index; /* of its process */
    struct glh_process *process;
    struct glh_group *rank; /* or NULL */
    glh_index *owners, *frames, *offsets, *phases, *locals;
    GArray *mappings;
    GHashTable *members; /* in a replay: the name of the member, by the time of a sample */
};

static inline glh_index *glh_profile_index(glh_profile *profile, size_t record_bytes)
{
    return glh_profile_keep(profile, glh_index_new(record_bytes), (GDestroyNotify)glh_index_free);
}

/* Appends to an array that may still be the builder's shared empty one. */
void glh_builder_append(struct glh_builder *builder, GArray **array, const void *element,
                        size_t bytes);
void glh_builder_add_pointer(struct glh_builder *builder, GPtrArray **array, const void *pointer);

/* stacks.c */
struct glh_part_frame {
    const struct glh_stack *stack;
    const struct glh_location *user_call; /* the innermost that is the user's own, or NULL */
};
const struct glh_part_frame *glh_part_stack(struct glh_part *part, uint32_t id);
const struct glh_location *glh_own_line(const struct glh_location *location); /* or NULL */

/* objects.c */
struct glh_object_stack {
    glh_object *object;
    struct glh_allocation_stack counts;
};

struct glh_part_owner {
    uint32_t id, counter_sets;
    struct glh_owner_counters sum; /* with bytes_at_peak settled */
    uint64_t bytes_at_peak;        /* of its process's heap; 0 for a mapping */
    int64_t mappings_over_blocks;
    bool is_listed;             /* so segments.c counts its blocks, and not its counters */
    bool is_shared;             /* it maps what another process does */
    glh_object *segment_object; /* which an earlier process made for that; or NULL */
    /* Set by glh_part_owner. */
    glh_object *object;
    const struct glh_allocation *allocation;
    struct glh_allocation_stack *stack;
    enum glh_origin origin;
};

struct glh_part_owner *glh_part_owner(struct glh_part *part, uint32_t id);
glh_object *glh_part_variable(struct glh_part *part, enum glh_target target,
                              const struct glh_variable *variable);
/* Heap memory with no block, which is known only by how it was accessed, from the code at `line`.
 */
glh_object *glh_builder_untagged(struct glh_builder *builder, const struct glh_typed_access *access,
                                 const struct glh_location *line);
glh_object *glh_builder_row(struct glh_builder *builder, enum glh_object_kind kind);

/* The object of a table's target, owner and offset; never NULL. One that ends with no allocations
 * and no cost is left out of the profile's objects, and its `index` is then UINT32_MAX. */
glh_object *glh_part_object(struct glh_part *part, enum glh_target target, uint32_t owner,
                            int64_t offset);
void glh_objects_finish(struct glh_builder *builder);

/* heap_counts.c */
void glh_heap_counts_add(struct glh_part *part);

/* snapshots.c */
struct glh_snapshot_holding {
    uint32_t snapshot;
    glh_object *object;
    struct glh_allocation_stack *stack; /* NULL for what is no part of the heap */
    uint64_t bytes;
};
void glh_snapshots_add(struct glh_part *part);

/* For what snapshots leave out: the process is taken to hold this much for all of its life. */
void glh_snapshots_hold(struct glh_part *part, glh_object *object, uint64_t bytes);

/* Sets the peaks of the processes' sum. It comes before glh_objects_finish. */
void glh_snapshots_find_peaks(struct glh_builder *builder);
void glh_snapshots_finish(struct glh_builder *builder);

/* samples.c */
void glh_samples_add(struct glh_part *part);
void glh_samples_finish(struct glh_builder *builder);
struct glh_access_row *glh_builder_access_row(struct glh_builder *builder,
                                              const struct glh_access_row *like);

/* locals.c */
void glh_part_note_local(struct glh_part *part, const struct glh_sample *sample, glh_object *local);

/* The instruction's local with this number, or NULL past the last. Cuts `count` to that local's
 * part, going by the samples at `levels`, which has a bit for each enum glh_sim_level. */
glh_object *glh_part_local(struct glh_part *part, uint64_t instruction, unsigned number,
                           unsigned levels, uint64_t *count);

/* exact.c */
struct glh_exact_cost {
    struct glh_access_row whole; /* of all fields */
    uint64_t samples_served;     /* while it is divided */
};
void glh_exact_add(struct glh_part *part);
void glh_exact_finish(struct glh_builder *builder);

/* groups.c */
struct glh_group *glh_part_thread(struct glh_part *part, uint32_t tid);
struct glh_group *glh_part_phase(struct glh_part *part,
                                 uint32_t phase); /* NULL outside the window */
struct glh_group *glh_part_rank(struct glh_part *part, int64_t number);
void glh_groups_finish(struct glh_builder *builder);

/* object_costs.c. Sums are flushed after each recording, which keeps their table small and quick.
 */
void glh_object_costs_add(struct glh_builder *builder, struct glh_group *group,
                          const glh_object *object, double cost);
void glh_object_costs_flush(struct glh_builder *builder);
void glh_object_costs_finish(struct glh_group *group);

/* imbalance.c */
void glh_imbalance_finish(glh_profile *profile);

/* latency.c */
void glh_latency_finish(glh_profile *profile);

/* sharing.c. `samples` are one process's, by time. */
void glh_sharing_start(struct glh_builder *builder);
void glh_sharing_add(struct glh_part *part, const GArray *samples);
void glh_sharing_add_shared(struct glh_builder *builder); /* once the samples are finished */
void glh_sharing_finish(struct glh_builder *builder);

/* types.c. Chooses among the types that several processes found for an object. The end needs the
 * objects' access rows. */
void glh_types_start(struct glh_builder *builder);
void glh_types_add(struct glh_part *part);
void glh_types_finish(struct glh_builder *builder);

/* warnings.c */
void glh_warnings_add(struct glh_part *part);
void glh_warnings_finish(struct glh_builder *builder);
