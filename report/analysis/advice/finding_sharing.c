/* false-sharing, and what lies side by side in it. */
#include "report/analysis/advice/finding_parts.h"

enum { MOST_THREADS = 256, FEW_LINES = 4 };

static const struct glh_conflict *false_conflict(const glh_object *object)
{
    if (object->sharing.kind != GLH_SHARING_FALSE)
        return NULL;
    GLH_EACH (struct glh_conflict, conflict, object->sharing.conflicts)
        if (!conflict->overlaps)
            return conflict;
    return NULL;
}

static void find_neighbours(struct glh_finding *finding)
{
    const glh_object *object = finding->object;
    const struct glh_contender *sides = finding->sharing.conflict->sides;
    if (sides[1].access_row->object != object)
        return;
    uint64_t bytes = object->type ? object->type->bytes : 0;
    bool has_offsets = sides[0].offset >= 0 && sides[1].offset >= 0;
    if (has_offsets &&
        sides[0].offset - sides[0].byte_in_line != sides[1].offset - sides[1].byte_in_line) {
        finding->sharing.neighbours = GLH_NEIGHBOURS_BLOCKS;
        finding->sharing.element_bytes = object->heap.largest_block;
        return;
    }
    bool has_elements = has_offsets && bytes && !object->type->is_open_ended;
    for (int i = 0; has_elements && i < 2; i++)
        finding->sharing.elements[i] = (uint64_t)sides[i].offset / bytes;
    if (has_elements && finding->sharing.elements[0] != finding->sharing.elements[1]) {
        finding->sharing.element_bytes = bytes;
        bool is_long =
            object->size / bytes > MOST_THREADS && object->sharing.cache_lines > FEW_LINES;
        finding->sharing.neighbours =
            is_long ? GLH_NEIGHBOURS_INTERLEAVED : GLH_NEIGHBOURS_ELEMENTS;
    } else if (sides[0].access_row->field == sides[1].access_row->field) {
        finding->sharing.neighbours = GLH_NEIGHBOURS_UNTYPED;
    }
}

/* Two objects that share a line make one finding, which the costlier has. */
void glh_find_false_sharing(glh_profile *profile, struct glh_finding *finding)
{
    const glh_object *object = finding->object;
    const struct glh_conflict *conflict = false_conflict(object);
    if (!conflict)
        return;
    double cost = object->sharing.cost;
    const glh_object *other = conflict->sides[1].access_row->object;
    const struct glh_conflict *others = other != object ? false_conflict(other) : NULL;
    if (others && others->sides[1].access_row->object == object) {
        if (other->index < object->index)
            return;
        cost += other->sharing.cost;
    }
    finding->sharing.conflict = conflict;
    find_neighbours(finding);
    finding->line = conflict->sides[0].access_row->line;
    finding->share = cost / profile->total.cost;
}
