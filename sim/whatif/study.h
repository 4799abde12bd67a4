/* The changes that one process tries: which objects they apply to, and where each block goes.
 * Needs no libc. */
#pragma once
#include "sim/whatif/trials.h"

struct glh_studied_object {
    glh_object_id id;
    uint64_t weight, answered_weight; /* see glh_study_weigh */
    uint32_t generation;
    bool is_moved;
    const struct glh_mapping *mappings[GLH_MOST_CHANGES];
    uint64_t start, bytes; /* of a variable, as its plans have them */
    struct glh_studied_block *last;
};

struct glh_studied_block {
    uint64_t start, bytes;
    const struct glh_studied_object *object; /* NULL once it is freed */
    uint32_t generation;
    struct {
        const struct glh_mapping *mapping;
        uint64_t moved_to; /* 0 if it stays as it is */
    } changes[];
};

struct glh_study {
    size_t count;
    struct glh_trial *trials[GLH_MOST_CHANGES];
    struct glh_counts objects, blocks, plans;
    struct glh_known_mapping *mappings;
    uint32_t generation; /* of the plans */
    uint64_t weight;
    const struct glh_studied_block *latest, *repeated; /* the second, if the one before was alike */
    bool has_question, spares_allocator;

    /* The accesses that one module has made in a row: in an allocator, those of one call. */
    struct {
        uint32_t module, accesses;
        bool touches_heap;
        enum glh_spared spared[GLH_MOST_CHANGES], next_spared[GLH_MOST_CHANGES];
    } stretch;
};

/* `study` is zeroed. */
void glh_study_init(struct glh_study *study, size_t count, const struct glh_simulator *present);

/* An answer to a question: all the plans, which replace the earlier ones. */
void glh_study_begin_answer(struct glh_study *study);
void glh_study_add_plan(struct glh_study *study, const struct glh_plan *plan);

/* The same record for good; call again once `generation` is not the study's. */
struct glh_studied_object *glh_study_object(struct glh_study *study, glh_object_id id);

/* Misses and allocations weigh most. An object is asked about once it weighs enough for its layout
 * to matter, and again as it grows, since its type may be learned late. */
enum { GLH_HEAVY = 16, GLH_QUESTION_WEIGHT = 4096 };

static inline void glh_study_weigh(struct glh_study *study, struct glh_studied_object *object,
                                   uint64_t weight)
{
    study->weight += weight;
    object->weight += weight;
    study->has_question |= object->weight >= GLH_QUESTION_WEIGHT &&
                           object->weight / 8 >= object->answered_weight &&
                           object->weight >= study->weight / 1024;
}

/* Places a block of a moved object, unless that has been done. */
struct glh_studied_block *glh_study_block(struct glh_study *study,
                                          const struct glh_studied_object *object, uint64_t start,
                                          uint64_t bytes);

/* A change may spare the allocator's work for its blocks, so these take that back. */
void glh_study_allocate(struct glh_study *study, const struct glh_studied_object *object,
                        uint64_t start, uint64_t bytes);
void glh_study_free(struct glh_study *study, uint64_t start);
void glh_study_enter_module(struct glh_study *study, uint32_t module);
void glh_study_allocator_access(struct glh_study *study, struct glh_extent access, bool is_timed);

/* A block that is not moved now starts where a freed one may have. */
void glh_study_forget(struct glh_study *study, uint64_t start);

/* `block` is NULL unless the object is moved. */
void glh_study_access(struct glh_study *study, const struct glh_studied_block *block,
                      struct glh_extent access, bool is_bulk, bool is_timed);

/* Writes GLH_TABLE_WHATIF, and starts to count again. */
void glh_study_flush(struct glh_study *study, struct glh_row_sink *sink,
                     struct glh_trial_totals present);
