/* What shared memory holds. Each process may have too few samples to tell, so all are weighed. */
#include "report/analysis/build/segments.h"
#include "report/symbols/binary/compatible.h"
#include "report/symbols/naming/observation.h"

enum { MOST_OBSERVATIONS = 2000 };

static void observe(GArray *observations, const struct glh_type *type, uint64_t times)
{
    for (; times > 0; times--)
        g_array_append_vals(observations, &(struct glh_observation){type, -1}, 1);
}

/* NULL if the accesses agree with the object's own type, or show none. */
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

static void settle_field(const glh_object *object, struct glh_access_row *row)
{
    if (object->is_pool || row->seen->layout != object->type) {
        row->field = object->is_pool || row->seen->type == object->type ? row->seen->field : NULL;
        row->is_padding = false;
    }
}

void glh_segments_type(struct glh_builder *builder)
{
    GLH_EACH_POINTER (glh_object, object, builder->profile->objects) {
        if (!object->mapped_by)
            continue;
        const struct glh_type *pool = pool_type(builder->profile, object);
        object->type = pool ?: object->type;
        object->is_pool |= pool != NULL;
        GLH_EACH_POINTER (struct glh_access_row, row, object->access_rows)
            if (row->seen)
                settle_field(object, row);
    }
    GLH_EACH (struct glh_resolved_sample, sample, builder->profile->samples) {
        const struct glh_access_row *row = sample->access_row;
        if (row->seen && row->object->mapped_by && row->seen->layout != row->object->type)
            sample->type_offset = -1;
    }
}
