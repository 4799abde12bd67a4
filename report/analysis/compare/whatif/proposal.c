#include "report/analysis/compare/whatif/proposal.h"

#include <inttypes.h>

#include "report/analysis/compare/whatif/plan.h"

struct proposer {
    const glh_profile *profile;
    const struct glh_finding *finding;
    GPtrArray *changes;
};

static gboolean is_same_change(const void *left, const void *right)
{
    return strcmp(((const glh_relayout *)left)->option, ((const glh_relayout *)right)->option) == 0;
}

/* A label's "#2" depends on the order of the costs, which another run need not repeat. */
static void propose(const struct proposer *proposer, enum glh_change_kind kind, const char *details)
{
    const glh_object *object = proposer->finding->object;
    const char *number = strrchr(object->label, '#');
    int length = (int)(number && object->label != object->name ? (size_t)(number - object->label)
                                                               : strlen(object->label));
    g_autofree char *value =
        g_strdup_printf("%.*s%s%s", length, object->label, *details ? ":" : "", details);
    g_autoptr(glh_relayout) change = glh_change_parse(kind, value, NULL);
    g_autoptr(GArray) changed = change ? glh_change_apply(change, proposer->profile, NULL) : NULL;
    if (changed &&
        !g_ptr_array_find_with_equal_func(proposer->changes, change, is_same_change, NULL))
        g_ptr_array_add(proposer->changes, g_steal_pointer(&change));
}

static void propose_pair(const struct proposer *proposer, enum glh_change_kind kind, uint64_t first,
                         uint64_t second)
{
    g_autofree char *details =
        g_strdup_printf("%" PRIu64 "%c%" PRIu64, first, kind == GLH_PAD ? '+' : 'x', second);
    propose(proposer, kind, details);
}

static void propose_members(const struct proposer *proposer, size_t count)
{
    const struct glh_finding *finding = proposer->finding;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const char *name =
            ((const struct glh_flat_member *)finding->hot_fields.order->pdata[i])->name;
        g_string_append_printf(names, "%s%.*s", i ? "," : "", (int)strcspn(name, "[|.%("), name);
    }
    if (finding->hot_fields.can_split)
        propose(proposer, GLH_SPLIT, names->str);
    if (finding->hot_fields.order_helps || !finding->hot_fields.can_split)
        propose(proposer, GLH_REORDER, names->str);
}

/* The order starts with the members of the costliest loop, which may do better on their own. */
static void propose_hot_members(const struct proposer *proposer)
{
    const struct glh_finding *finding = proposer->finding;
    size_t count = 0;
    for (bool is_used = true; is_used && count < finding->hot_fields.hot_count; count += is_used) {
        const struct glh_flat_member *member = finding->hot_fields.order->pdata[count];
        is_used = false;
        GLH_EACH_POINTER (const struct glh_flat_member, used, finding->use->members)
            is_used |= used->offset - member->offset < member->bytes;
    }
    propose_members(proposer, finding->hot_fields.hot_count);
    propose_members(proposer, count);
}

static void propose_transpose(const struct proposer *proposer, const struct glh_use *use)
{
    const glh_object *object = proposer->finding->object;
    const struct glh_type *type = object->type;
    uint64_t cell = type && (!use->stride || type->bytes < use->stride) ? type->bytes : 0;
    cell = cell > 1 ? cell : use->column_step;
    if (cell && use->stride)
        propose_pair(proposer, GLH_TRANSPOSE, use->block_bytes / use->stride, use->stride / cell);
    else if (cell && object->heap.allocations > 1)
        propose_pair(proposer, GLH_TRANSPOSE, object->heap.peak_bytes / MAX(use->block_bytes, 1),
                     use->block_bytes / cell);
}

/* Elements, or members of a lone struct, that different threads write get a line each. */
static void propose_own_lines(const struct proposer *proposer)
{
    const glh_object *object = proposer->finding->object;
    uint64_t line = proposer->profile->line_bytes, bytes = object->type ? object->type->bytes : 0;
    const struct glh_contender *sides =
        proposer->finding->sharing.conflict ? proposer->finding->sharing.conflict->sides : NULL;
    bytes = proposer->finding->sharing.element_bytes ?: bytes;
    if (proposer->finding->sharing.neighbours == GLH_NEIGHBOURS_INTERLEAVED)
        return;
    if (object->size <= bytes && sides && sides[0].offset >= 0 && sides[1].offset >= 0) {
        uint64_t offsets = (uint64_t)(sides[0].offset | sides[1].offset) | object->size;
        bytes = offsets & -offsets;
    }
    if (bytes % line && object->size > bytes)
        propose_pair(proposer, GLH_PAD, bytes, line - bytes % line);
}

void glh_propose_changes(const glh_profile *profile, const struct glh_finding *finding,
                         GPtrArray *changes)
{
    const struct proposer proposer = {profile, finding, changes};
    const struct glh_use *use = finding->use;
    if (!finding->object)
        return;
    if (finding->kind == GLH_FINDING_HOT_FIELDS)
        propose_hot_members(&proposer);
    else if (finding->kind == GLH_FINDING_LAYOUT_WALK && use)
        propose_transpose(&proposer, use);
    else if (finding->kind == GLH_FINDING_CONFLICT && use)
        propose_pair(&proposer, GLH_PAD, use->stride, finding->conflict.padding);
    /* Each process is simulated on caches of its own. */
    else if (finding->kind == GLH_FINDING_FALSE_SHARING &&
             !finding->object->sharing.is_of_processes)
        propose_own_lines(&proposer);
    else if (finding->kind == GLH_FINDING_POINTER_CHASE ||
             (finding->kind == GLH_FINDING_CHURN && !finding->churn.grows))
        propose(&proposer, GLH_ARENA, "");
}
