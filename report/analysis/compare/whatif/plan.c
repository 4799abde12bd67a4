#include "report/analysis/compare/whatif/plan.h"

#include <inttypes.h>

#include "report/analysis/compare/whatif/members.h"
#include "report/analysis/profile/selection.h"
#include "util/error.h"

/* One change, tried on one object. */
struct attempt {
    const glh_relayout *change;
    const glh_object *object;
    bool is_running; /* more blocks may come, and a type may yet be found */
    bool is_certain; /* set by a failure that nothing later can mend */
    struct glh_mapping mapping;
};

static uint64_t block_bytes(const glh_object *object)
{
    return object->variable ? object->variable->bytes : object->heap.largest_block;
}

/* As a vector's blocks do, which leaves the last with room to spare. */
static bool has_grown(const glh_object *object)
{
    const struct glh_heap_counts *heap = &object->heap;
    return heap->allocations > 2 && heap->bytes < 3 * heap->largest_block;
}

static int by_old_offset(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_moved_piece *)left)->from,
                     ((const struct glh_moved_piece *)right)->from);
}

static void add_pieces(GArray *pieces, const struct glh_new_struct *made, bool is_split_off)
{
    struct glh_moved_piece *last = NULL;
    GLH_EACH (const struct glh_unit, unit, made->units) {
        struct glh_moved_piece piece = {(uint32_t)unit->from, (uint32_t)unit->bytes,
                                        (uint32_t)unit->to, is_split_off};
        if (last && piece.from >= last->from && piece.from - last->from == piece.to - last->to) {
            last->bytes = piece.from + piece.bytes - last->from;
        } else {
            g_array_append_val(pieces, piece);
            last = &g_array_index(pieces, struct glh_moved_piece, pieces->len - 1);
        }
    }
}

static bool map_members(struct attempt *attempt, GError **error)
{
    const struct glh_type *type = attempt->object->type;
    if (!type || !type->bytes)
        return glh_fail(error, "the type of %s is not known; build the program with -g",
                        attempt->object->label);
    attempt->is_certain = type->member_count || attempt->object->variable;
    if (type->kind != GLH_TYPE_STRUCT || !type->member_count || type->bytes > UINT32_MAX)
        return glh_fail(error, "%s holds %s, which has no members that can move",
                        attempt->object->label, type->name);
    g_auto(glh_new_layout) layout = {0};
    if (!glh_new_layout_make(&layout, type, attempt->change, error))
        return false;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(struct glh_moved_piece));
    add_pieces(pieces, &layout.staying, false);
    add_pieces(pieces, &layout.split_off, true);
    if (pieces->len > GLH_MOST_MOVED_PIECES)
        return glh_fail(error, "it cuts %s into %u pieces, and the most is %d", type->name,
                        pieces->len, GLH_MOST_MOVED_PIECES);
    g_array_sort(pieces, by_old_offset);
    struct glh_mapping *mapping = &attempt->mapping;
    mapping->element_bytes = type->bytes;
    mapping->staying_bytes = layout.staying.bytes;
    mapping->split_bytes = layout.split_off.bytes;
    mapping->piece_count = pieces->len;
    memcpy(mapping->pieces, pieces->data, pieces->len * sizeof *mapping->pieces);
    return true;
}

static bool map_padding(struct attempt *attempt, GError **error)
{
    const glh_object *object = attempt->object;
    uint64_t bytes = block_bytes(object), row = attempt->change->row_bytes;
    attempt->mapping.row_bytes = row;
    attempt->mapping.extra_bytes = attempt->change->extra_bytes;
    if (bytes % row == 0 || (has_grown(object) && (attempt->is_running || bytes > row)))
        return true;
    attempt->is_certain = object->heap.allocations <= 1;
    return glh_fail(error,
                    "rows of %" PRIu64 " bytes do not divide the %" PRIu64 " bytes of %s; ROW "
                    "counts bytes, not elements",
                    row, bytes, object->label);
}

/* Bytes may hold anything, and a struct may wrap a whole row. */
static bool can_be_cell(const struct glh_type *type, uint64_t bytes)
{
    return !type || type->bytes <= 1 || type->bytes == bytes ||
           (type->member_count && type->bytes % bytes == 0);
}

static bool map_matrix(struct attempt *attempt, GError **error)
{
    const glh_object *object = attempt->object;
    struct glh_mapping *mapping = &attempt->mapping;
    uint64_t rows = mapping->rows = attempt->change->rows;
    uint64_t columns = mapping->columns = attempt->change->columns;
    uint64_t bytes = block_bytes(object), element = object->type ? object->type->bytes : 0;
    mapping->element_bytes = bytes / (rows * columns);
    if (bytes % (rows * columns) == 0 && can_be_cell(object->type, mapping->element_bytes))
        return true;
    mapping->element_bytes = element ?: bytes / columns;
    if (!object->variable && bytes == columns * mapping->element_bytes &&
        mapping->element_bytes <= MAX(element, 2 * sizeof(double)) &&
        (attempt->is_running || object->heap.allocations % rows == 0)) {
        mapping->row_bytes = bytes;
        return true;
    }
    if (element && has_grown(object) && (attempt->is_running || bytes / element >= rows * columns))
        return true;
    attempt->is_certain = object->heap.allocations <= 1;
    g_autofree char *cells = element ? g_strdup_printf(", which are %" PRIu64 " of %s",
                                                       bytes / element, object->type->name)
                                     : g_strdup("");
    return glh_fail(error,
                    "%" PRIu64 " rows of %" PRIu64 " columns do not divide the %" PRIu64
                    " bytes of %s%s",
                    rows, columns, bytes, object->label, cells);
}

static bool map(struct attempt *attempt, GError **error)
{
    const glh_object *object = attempt->object;
    enum glh_change_kind kind = attempt->mapping.kind = attempt->change->kind;
    if (!glh_object_is_data(object) || object->kind == GLH_OBJECT_STACK || !block_bytes(object))
        return glh_fail(error, "%s is no heap block or global, and only those can be moved",
                        object->label);
    if (kind == GLH_PAD)
        return map_padding(attempt, error);
    if (kind == GLH_TRANSPOSE)
        return map_matrix(attempt, error);
    if (kind != GLH_ARENA)
        return map_members(attempt, error);
    if (object->heap.allocations > 1 || (attempt->is_running && !object->variable))
        return true;
    attempt->is_certain = object->variable;
    return glh_fail(error, "%s is one block already, and an arena packs many", object->label);
}

/* Among namesakes, a change applies to those that it fits. */
static GArray *apply(const glh_relayout *change, const glh_profile *profile, bool is_running,
                     GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) objects = glh_select_objects(profile, change->object, &cause);
    g_autoptr(GArray) changed = g_array_new(false, false, sizeof(struct glh_changed_object));
    bool is_certain = objects;
    for (guint i = 0; objects && i < objects->len; i++) {
        const glh_object *object = objects->pdata[i];
        struct attempt attempt = {change, object, is_running};
        if (map(&attempt, cause ? NULL : &cause))
            g_array_append_vals(changed, &(struct glh_changed_object){object, attempt.mapping}, 1);
        /* A part of a name may yet turn out to be another object's whole name. */
        is_certain &= attempt.is_certain && (strlen(change->object) >= strlen(object->name) ||
                                             strchr(change->object, ':'));
    }
    if (changed->len || (is_running && !is_certain))
        return g_steal_pointer(&changed);
    glh_fail(error, "%s cannot apply: %s", change->option, cause->message);
    return NULL;
}

GArray *glh_change_apply(const glh_relayout *change, const glh_profile *profile, GError **error)
{
    return apply(change, profile, false, error);
}

static void plan_blocks(GArray *plans, struct glh_plan *plan, const glh_object *object,
                        const glh_recording *recording, glh_symbols *symbols)
{
    bool moves_members = plan->mapping.piece_count;
    plan->target = GLH_TARGET_BLOCK;
    GLH_EACH (const struct glh_owner, owner, recording->owners) {
        const struct glh_allocation *allocation = glh_symbols_allocation(symbols, owner->id);
        if (allocation->key != object->key || (moves_members && allocation->first_element < 0))
            continue;
        plan->owner = owner->id;
        plan->mapping.first_element = moves_members ? (uint64_t)allocation->first_element : 0;
        plan->mapping.is_header = moves_members && allocation->is_header;
        g_array_append_val(plans, *plan);
    }
}

/* A sample tells which module has it. */
static void plan_variable(GArray *plans, struct glh_plan *plan, const glh_object *object,
                          const glh_recording *recording, glh_symbols *symbols)
{
    plan->target = object->kind == GLH_OBJECT_GLOBAL ? GLH_TARGET_GLOBAL : GLH_TARGET_THREAD_LOCAL;
    plan->start = (uint64_t)object->variable->start;
    plan->bytes = object->variable->bytes;
    GLH_EACH (const struct glh_sample, sample, recording->samples) {
        if (sample->target == plan->target &&
            glh_symbols_variable(symbols, sample->target, sample->owner, sample->offset)->key ==
                object->key) {
            plan->owner = sample->owner;
            g_array_append_val(plans, *plan);
            return;
        }
    }
}

GArray *glh_plans_so_far(const GPtrArray *changes, const glh_recording *recording, GError **error)
{
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(struct glh_plan));
    g_autoptr(glh_profile) profile =
        glh_profile_of(recording, &(struct glh_run_window){.totals_only = true}, NULL);
    if (!profile)
        return g_steal_pointer(&plans);
    g_autoptr(glh_symbols) symbols = glh_symbols_new(profile->symbolizer, recording);
    for (guint i = 0; i < changes->len; i++) {
        g_autoptr(GArray) changed = apply(changes->pdata[i], profile, true, error);
        if (!changed)
            return NULL;
        GLH_EACH (const struct glh_changed_object, one, changed) {
            struct glh_plan plan = {.change = i, .mapping = one->mapping};
            (one->object->variable ? plan_variable : plan_blocks)(plans, &plan, one->object,
                                                                  recording, symbols);
        }
    }
    return g_steal_pointer(&plans);
}
