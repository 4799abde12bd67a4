#include "sim/whatif/study.h"

#include "sim/model/memory.h"

enum { LONGEST_CALL = 1000 }; /* accesses of malloc or free */
enum { CHUNK_ALIGNMENT = 16 };

/* Equal mappings are one pointer, so that a block keeps its place from one answer to the next. */
struct glh_known_mapping {
    struct glh_known_mapping *next;
    struct glh_mapping mapping;
};

/* The plans for one owner or module. */
struct plan_list {
    struct listed_plan {
        struct listed_plan *next;
        const struct glh_mapping *mapping;
        uint64_t change, start, bytes;
    } * first;
};

void glh_study_init(struct glh_study *study, size_t count, const struct glh_simulator *present)
{
    study->count = count;
    for (size_t i = 0; i < count; i++)
        study->trials[i] =
            glh_trial_new(&present->geometry, present->timing->pipeline.delays.machine);
    study->objects = (struct glh_counts)GLH_COUNTS_OF(struct glh_studied_object);
    study->plans = (struct glh_counts)GLH_COUNTS_OF(struct plan_list);
    study->blocks.words = sizeof(struct glh_studied_block) / sizeof(uint64_t) + 2 * count;
    study->generation = 1;
}

static void note_answered(void *data, struct glh_row_key key, void *row)
{
    (void)data, (void)key;
    struct glh_studied_object *object = row;
    object->answered_weight = object->weight;
}

static void free_plans(void *data, struct glh_row_key key, void *row)
{
    (void)data, (void)key;
    for (struct listed_plan *plan = ((struct plan_list *)row)->first, *next; plan; plan = next) {
        next = plan->next;
        glh_sim_free(plan, sizeof *plan);
    }
}

void glh_study_begin_answer(struct glh_study *study)
{
    glh_counts_each(&study->objects, note_answered, NULL);
    glh_counts_each(&study->plans, free_plans, NULL);
    glh_counts_clear(&study->plans);
    study->generation++;
    study->has_question = false;
}

static bool are_equal(const struct glh_mapping *one, const struct glh_mapping *other)
{
    const unsigned char *left = (const void *)one, *right = (const void *)other;
    size_t same = 0;
    while (same < sizeof *one && left[same] == right[same])
        same++;
    return same == sizeof *one;
}

static const struct glh_mapping *intern(struct glh_study *study, const struct glh_mapping *mapping)
{
    struct glh_known_mapping *known = study->mappings;
    while (known && !are_equal(&known->mapping, mapping))
        known = known->next;
    if (!known) {
        known = glh_sim_allocate(sizeof *known);
        *known = (struct glh_known_mapping){study->mappings, *mapping};
        study->mappings = known;
    }
    return &known->mapping;
}

void glh_study_add_plan(struct glh_study *study, const struct glh_plan *plan)
{
    struct plan_list *list =
        glh_counts_at(&study->plans, (struct glh_row_key){plan->target, plan->owner});
    struct listed_plan *listed = glh_sim_allocate(sizeof *listed);
    *listed = (struct listed_plan){list->first, intern(study, &plan->mapping), plan->change,
                                   plan->start, plan->bytes};
    list->first = listed;
    study->spares_allocator |= glh_mapping_spares(&plan->mapping) != GLH_SPARES_NOTHING;
}

struct glh_studied_object *glh_study_object(struct glh_study *study, glh_object_id id)
{
    struct glh_studied_object *object = glh_counts_at(&study->objects, (struct glh_row_key){id});
    if (object->generation == study->generation)
        return object;
    *object =
        (struct glh_studied_object){id, object->weight, object->answered_weight, study->generation};
    const struct plan_list *list = glh_counts_find(
        &study->plans, (struct glh_row_key){glh_object_id_target(id), glh_object_id_owner(id)});
    for (const struct listed_plan *plan = list ? list->first : NULL; plan; plan = plan->next) {
        if (plan->bytes && (id & GLH_OBJECT_OFFSET_MASK) - plan->start >= plan->bytes)
            continue;
        object->mappings[plan->change] = plan->mapping;
        object->start = plan->start;
        object->bytes = plan->bytes;
        object->is_moved = true;
    }
    return object;
}

struct glh_studied_block *glh_study_block(struct glh_study *study,
                                          const struct glh_studied_object *object, uint64_t start,
                                          uint64_t bytes)
{
    struct glh_studied_block *block = glh_counts_at(&study->blocks, (struct glh_row_key){start});
    bool is_same = block->object == object && block->bytes == bytes;
    if (is_same && block->generation == study->generation)
        return block;
    for (size_t i = 0; i < study->count; i++) {
        const struct glh_mapping *mapping = object->mappings[i];
        bool is_alike = block->changes[i].mapping == mapping && block->bytes == bytes;
        if (is_same && is_alike)
            continue;
        block->changes[i].moved_to =
            mapping ? glh_mapping_place(mapping, &study->trials[i]->space, start, bytes,
                                        is_alike ? block->changes[i].moved_to : 0)
                    : 0;
        block->changes[i].mapping = mapping;
    }
    block->start = start;
    block->bytes = bytes;
    block->object = object;
    block->generation = study->generation;
    return block;
}

void glh_study_enter_module(struct glh_study *study, uint32_t module)
{
    typeof(study->stretch) *stretch = &study->stretch;
    bool was_a_call = stretch->touches_heap && stretch->accesses <= LONGEST_CALL;
    for (size_t i = 0; i < study->count; i++) {
        glh_trial_mark(study->trials[i], was_a_call ? stretch->spared[i] : GLH_SPARES_NOTHING);
        stretch->spared[i] = stretch->next_spared[i];
        stretch->next_spared[i] = GLH_SPARES_NOTHING;
    }
    stretch->module = module;
    stretch->accesses = stretch->touches_heap = 0;
}

void glh_study_allocate(struct glh_study *study, const struct glh_studied_object *object,
                        uint64_t start, uint64_t bytes)
{
    const struct glh_studied_block *block = glh_study_block(study, object, start, bytes);
    study->repeated = study->latest && study->latest->object == object ? block : NULL;
    study->latest = block;
    for (size_t i = 0; i < study->count; i++)
        study->stretch.spared[i] = glh_mapping_spares(object->mappings[i]);
    if (study->spares_allocator)
        glh_study_enter_module(study, study->stretch.module);
}

void glh_study_free(struct glh_study *study, uint64_t start)
{
    struct glh_studied_block *block = glh_counts_find(&study->blocks, (struct glh_row_key){start});
    if (!block || !block->object)
        return;
    block->object = NULL;
    for (size_t i = 0; i < study->count; i++) {
        study->stretch.next_spared[i] = glh_mapping_spares(block->changes[i].mapping);
        if (block->changes[i].mapping)
            glh_mapping_release(block->changes[i].mapping, &study->trials[i]->space);
    }
}

void glh_study_access(struct glh_study *study, const struct glh_studied_block *block,
                      struct glh_extent access, bool is_bulk, bool is_timed)
{
    for (size_t i = 0; i < study->count; i++) {
        struct glh_trial *trial = study->trials[i];
        if (!block || !block->changes[i].moved_to) {
            glh_trial_single_access(trial, access, is_timed);
            continue;
        }
        struct glh_extent extents[GLH_MOST_EXTENTS];
        struct glh_placed_block placed = {block->start, block->bytes, block->changes[i].moved_to};
        size_t count =
            glh_mapping_apply(block->changes[i].mapping, placed, access, is_bulk, extents);
        trial->totals.mapped++;
        if (count == 1)
            glh_trial_single_access(trial, extents[0], is_timed);
        else
            glh_trial_access(trial, extents, count, is_timed);
    }
}

/* malloc keeps its own words just before a block, and at the start of a free one. While one
 * object gets block after block, the words past the last are taken to be for its next. */
void glh_study_allocator_access(struct glh_study *study, struct glh_extent access, bool is_timed)
{
    uint64_t start = access.first - access.first % CHUNK_ALIGNMENT;
    const struct glh_studied_block *block =
        glh_counts_find(&study->blocks, (struct glh_row_key){start + CHUNK_ALIGNMENT})
            ?: glh_counts_find(&study->blocks, (struct glh_row_key){start});
    const struct glh_studied_block *last = study->repeated;
    if (!block && last && start - last->start <= 2 * (last->bytes + CHUNK_ALIGNMENT))
        block = last;
    study->stretch.touches_heap = true;
    for (size_t i = 0; i < study->count; i++)
        glh_trial_access(
            study->trials[i], &access,
            !block || glh_mapping_spares(block->changes[i].mapping) != GLH_SPARES_CALLS, is_timed);
}

void glh_study_forget(struct glh_study *study, uint64_t start)
{
    struct glh_studied_block *block = glh_counts_find(&study->blocks, (struct glh_row_key){start});
    study->latest = study->repeated = NULL;
    for (size_t i = 0; block && i < study->count; i++)
        block->changes[i].mapping = NULL;
}

void glh_study_flush(struct glh_study *study, struct glh_row_sink *sink,
                     struct glh_trial_totals present)
{
    struct glh_counts rows = GLH_COUNTS_OF(struct glh_trial_totals);
    *(struct glh_trial_totals *)glh_counts_add(&rows, (struct glh_row_key){0}) = present;
    for (size_t i = 0; i < study->count; i++) {
        struct glh_trial *trial = study->trials[i];
        glh_trial_mark(trial, GLH_SPARES_NOTHING);
        *(struct glh_trial_totals *)glh_counts_add(&rows, (struct glh_row_key){i + 1}) =
            trial->totals;
        trial->totals = trial->mark = (struct glh_trial_totals){0};
    }
    glh_rows_flush(sink, &GLH_FORM(WHATIF, glh_cells_add_first_word), &rows);
    glh_counts_clear(&rows);
}
