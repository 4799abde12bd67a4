/* The code gives offsets from one access; that access's samples say where it lies in an element. */
#include "report/analysis/advice/usage_parts.h"

enum {
    MOST_MEMBERS = 512,
    MOST_ANCHORS = 64,
    DEEPEST_MEMBER = 16,
    WORD_BYTES = 8,
    MOST_STRADDLING_SAMPLES = 2000
};

static void add_members(GArray *members, const struct glh_type *type, uint64_t offset,
                        const char *prefix, int depth, bool opens_structs)
{
    for (size_t i = 0; i < type->member_count && members->len <= MOST_MEMBERS; i++) {
        const struct glh_member *member = &type->members[i];
        g_autofree char *name =
            g_strconcat(prefix, *prefix && member->name ? "." : "", member->name, NULL);
        bool is_nested = member->type && member->type->kind == GLH_TYPE_STRUCT;
        if (is_nested && (opens_structs || !member->name) && depth < DEEPEST_MEMBER) {
            add_members(members, member->type, offset + member->offset, name, depth + 1,
                        opens_structs);
            continue;
        }
        struct glh_flat_member flat = {g_intern_string(*name ? name : "(union)"),
                                       offset + member->offset, member->bytes};
        g_array_append_val(members, flat);
    }
}

GArray *glh_members_of(const struct glh_type *type, bool opens_structs)
{
    GArray *members = g_array_new(false, false, sizeof(struct glh_flat_member));
    if (type && type->kind == GLH_TYPE_STRUCT && type->bytes && type->bytes < INT32_MAX)
        add_members(members, type, 0, "", 0, opens_structs);
    if (members->len > MOST_MEMBERS)
        g_array_set_size(members, 0);
    return members;
}

static bool is_used(const struct glh_flat_member *member, int64_t start, int64_t end)
{
    int64_t first = (int64_t)member->offset, last = first + (int64_t)MAX(member->bytes, 1);
    int64_t overlap = MIN(end, last) - MAX(start, first);
    /* A vector load may take in the end of a long array beside the member that it is for. */
    bool is_grazed =
        (start < first || end > last) && overlap <= WORD_BYTES && member->bytes > 4 * WORD_BYTES;
    return overlap > 0 && !is_grazed;
}

static void mark(struct glh_use *use, const GArray *members, int64_t start, int64_t end)
{
    GLH_EACH (struct glh_flat_member, member, members)
        if (is_used(member, start, end) && !g_ptr_array_find(use->members, member, NULL))
            g_ptr_array_add(use->members, member);
}

static void mark_spans(struct glh_use *use, const struct glh_type *type, const GArray *members,
                       const struct glh_access_shape *shape, int64_t anchor, bool is_array)
{
    int64_t size = (int64_t)type->bytes;
    for (size_t i = 0; i < shape->span_count; i++) {
        const struct glh_access_span *span = &shape->spans[i];
        int64_t start = anchor + span->offset, bytes = (int64_t)span->bytes;
        if (is_array) { /* Neighbouring elements count as this one. */
            start = (start % size + size) % size;
            mark(use, members, start - size, start - size + bytes);
        }
        mark(use, members, start, start + bytes);
    }
}

static int64_t start_of_member(const GArray *members, int64_t offset)
{
    GLH_EACH (struct glh_flat_member, member, members)
        if (offset >= (int64_t)member->offset && offset < (int64_t)(member->offset + member->bytes))
            return (int64_t)member->offset;
    return offset;
}

static int by_offset(const void *left, const void *right)
{
    const struct glh_flat_member *const *first = left, *const *second = right;
    return GLH_ORDER((*first)->offset, (*second)->offset) ?: GLH_ORDER(*first, *second);
}

static void measure(struct glh_use *use)
{
    uint64_t end = 0, end_line = 0;
    use->used_bytes = use->used_lines = 0;
    g_ptr_array_sort(use->members, by_offset);
    GLH_EACH_POINTER (struct glh_flat_member, member, use->members) {
        uint64_t start = MAX(end, member->offset);
        if (start >= member->offset + member->bytes)
            continue;
        end = member->offset + member->bytes;
        use->used_bytes += end - start;
        uint64_t start_line = MAX(end_line, start / use->line_bytes);
        end_line = (end - 1) / use->line_bytes + 1;
        use->used_lines += end_line - start_line;
    }
}

void glh_use_add_members(struct glh_use *use, const glh_object *object, const GArray *members,
                         const struct glh_access_shape *shape, const GPtrArray *samples)
{
    if (members->len == 0)
        return;
    const struct glh_type *type = object->type;
    g_autoptr(GHashTable) anchors = g_hash_table_new(NULL, NULL);
    GLH_EACH_POINTER (struct glh_resolved_sample, sample, samples) {
        bool is_array = !type->is_open_ended && sample->block_bytes >= 2 * type->bytes &&
                        (shape->displacement < 0 || sample->block_bytes > 8 * type->bytes);
        int64_t anchor =
            shape->is_wide ? start_of_member(members, sample->type_offset) : sample->type_offset;
        if (anchor < 0 && sample->block_bytes == type->bytes)
            anchor = shape->displacement;
        if (anchor >= 0 && g_hash_table_size(anchors) < MOST_ANCHORS &&
            g_hash_table_add(anchors, GSIZE_TO_POINTER(anchor)))
            mark_spans(use, type, members, shape, anchor, is_array);
    }
    use->members_are_partial |= shape->spans_are_partial;
    measure(use);
}

/* In a long array every start that the element's size allows is as common as any other. */
double glh_straddling_part(const glh_object *object, uint64_t line_bytes)
{
    uint64_t bytes = object->type ? object->type->bytes : 0,
             least = glh_lines_in(bytes, line_bytes);
    double straddling = 0, count = 0;
    GLH_EACH_POINTER (const struct glh_resolved_sample, sample, object->samples) {
        if (!bytes || !sample->address || sample->type_offset < 0)
            continue;
        uint64_t start = sample->address - (uint64_t)sample->type_offset;
        uint64_t starts = sample->block_bytes / bytes >= line_bytes ? line_bytes : 1;
        for (uint64_t i = 0; i < starts; i++)
            straddling +=
                (glh_lines_in((start + i * bytes) % line_bytes + bytes, line_bytes) > least) /
                (double)starts;
        if (++count == MOST_STRADDLING_SAMPLES)
            break;
    }
    return glh_ratio(straddling, count);
}
