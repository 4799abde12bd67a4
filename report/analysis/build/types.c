/* Each process judges an object's type by its own samples, and may have too few. One that has none
 * believes the declaration, which the busy ones may all dispute. So their samples vote. */
#include "report/analysis/build/builder.h"
#include "report/symbols/binary/compatible.h"
#include "report/symbols/naming/observation.h"

enum { MOST_OBSERVATIONS = 2000, UNKNOWN_WINS_BY = 4 };

struct vote {
    const struct glh_type *type;
    uint64_t samples;
};

struct election {
    glh_object *object;
    struct vote pool, best; /* pools count as one; `best` is of the other types */
    uint64_t unknown;
};

void glh_types_start(struct glh_builder *builder)
{
    builder->type_votes = glh_index_new(sizeof(struct election));
}

static void vote(struct glh_builder *builder, const struct glh_part_owner *owner, uint64_t samples)
{
    const struct glh_type *type = owner->allocation->type;
    struct election *election = glh_index_get(builder->type_votes, GLH_KEY(owner->object));
    election->object = owner->object;
    if (owner->allocation->is_pool) {
        if (samples >= election->pool.samples / 2)
            election->pool.type = type;
        election->pool.samples += samples;
    } else if (!type) {
        election->unknown += samples;
    } else {
        struct election *own = glh_index_get(builder->type_votes, GLH_KEY(owner->object, type));
        own->best = (struct vote){type, own->best.samples + samples};
        /* A process that maps memory as bytes has no opinion on what it holds. */
        const struct glh_type *best = election->best.type;
        int order = owner->is_shared && best ? glh_type_is_byte(best) - glh_type_is_byte(type) : 0;
        if (!best || (order ?: GLH_ORDER(own->best.samples, election->best.samples)) > 0)
            election->best = own->best;
    }
}

void glh_types_add(struct glh_part *part)
{
    if (part->profile->processes->len == 1)
        return;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    GLH_EACH (const struct glh_sample, sample, part->recording->samples) {
        void *key = GUINT_TO_POINTER(sample->owner);
        if (sample->target == GLH_TARGET_BLOCK)
            g_hash_table_insert(
                counts, key,
                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1));
    }
    GLH_EACH_POINTER (const struct glh_part_owner, owner, part->owners->records)
        if (owner->object)
            vote(part->builder, owner,
                 GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GUINT_TO_POINTER(owner->id))));
}

static void observe(GArray *observations, const struct glh_type *type, uint64_t times)
{
    for (; times > 0; times--)
        g_array_append_vals(observations, &(struct glh_observation){type, -1}, 1);
}

/* For shared memory, whose processes may each use one type. NULL if the accesses agree with the
 * object's own type, or show none. */
static const struct glh_type *pool_type(glh_profile *profile, const glh_object *object)
{
    bool has_layout = object->type && !object->is_pool && !glh_type_is_byte(object->type);
    g_autoptr(GArray) observations = g_array_new(false, false, sizeof(struct glh_observation));
    uint64_t stride = 1 + object->costs.samples / MOST_OBSERVATIONS, passed = 0, agreeing = 0;
    GLH_EACH_POINTER (const struct glh_access_row, row, object->access_rows) {
        const struct glh_type *type = row->seen ? row->seen->type : NULL;
        uint64_t times = (passed % stride + row->costs.samples) / stride;
        passed += row->costs.samples;
        /* A member may be read through a pointer to any kind of number. */
        if (has_layout && !(type && type->member_count) &&
            (row->field || !object->type->member_count))
            agreeing += times;
        else if (type && !glh_type_is_byte(type))
            observe(observations, type, times);
    }
    if (has_layout) /* a header that is seldom read still has to count */
        observe(observations, object->type, MAX(agreeing, 3 + observations->len / 40));
    return glh_pool_type(profile->symbolizer, observations, true, has_layout);
}

static void elect(glh_profile *profile, const struct election *election)
{
    glh_object *object = election->object;
    object->is_pool = election->pool.type && election->pool.samples >= election->best.samples;
    object->type = object->is_pool ? election->pool.type : election->best.type;
    const struct glh_type *pool = object->mapped_by ? pool_type(profile, object) : NULL;
    object->type = pool ?: object->type;
    object->is_pool |= pool != NULL;
    uint64_t in_favour = election->best.samples;
    GLH_EACH_POINTER (const struct glh_access_row, row, object->access_rows)
        if (row->seen && !row->seen->layout && row->seen->type == object->type)
            in_favour += row->costs.samples;
    if (!object->is_pool && election->unknown > UNKNOWN_WINS_BY * in_favour)
        object->type = NULL;
}

static bool is_field_of(const struct glh_builder *builder, const struct glh_field *field,
                        const struct glh_type *type)
{
    return field && field == glh_index_find(builder->fields, GLH_KEY(type, field->offset,
                                                                     g_intern_string(field->name)));
}

/* Drops what the row has from a type that lost. */
static void settle(const struct glh_builder *builder, struct glh_access_row *row)
{
    const glh_object *object = row->object;
    const struct glh_field *seen = row->seen ? row->seen->field : NULL;
    if (object->is_pool || !is_field_of(builder, row->field, object->type))
        row->field = object->is_pool || is_field_of(builder, seen, object->type) ? seen : NULL;
    row->is_padding &= !row->field && object->type && object->type->member_count;
}

void glh_types_finish(struct glh_builder *builder)
{
    if (builder->profile->processes->len == 1)
        return;
    GLH_EACH_POINTER (const struct election, election, builder->type_votes->records) {
        glh_object *object = election->object;
        if (!object || !(election->best.type || election->pool.type || object->mapped_by))
            continue;
        elect(builder->profile, election);
        GLH_EACH_POINTER (struct glh_access_row, row, object->access_rows)
            settle(builder, row);
    }
    GLH_EACH (struct glh_resolved_sample, sample, builder->profile->samples) {
        const struct glh_access_row *row = sample->access_row;
        const struct glh_type *type = row->object->type;
        bool is_placed = type && (type->member_count ? row->field || row->is_padding : type->bytes);
        if (!is_placed || (row->seen && row->seen->layout != type))
            sample->type_offset = -1;
    }
}
