/* What the page shows once an object is chosen. */
#include "report/analysis/profile/layout.h"
#include "report/views/common/phrases.h"
#include "report/views/common/stack_tree.h"
#include "report/views/html/private.h"

enum { MOST_STACKS = 5, MOST_FRAMES = 48, MOST_IDLE_ROWS = 200 };

static json_t *stack_data(const struct glh_location *leaf, const struct glh_stack *stack,
                          double cost)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    glh_stack_expand(leaf, stack, locations);
    json_t *frames = json_array();
    for (guint i = 0; i < MIN(locations->len, MOST_FRAMES); i++)
        json_array_append_new(frames, glh_html_location(locations->pdata[i]));
    return json_pack("{so so}", "frames", frames, "cost", glh_json_real(cost));
}

static json_t *some_of(json_t *stacks, size_t count)
{
    return json_pack("{so so}", "stacks", stacks, "left_out",
                     glh_json_count(count - json_array_size(stacks)));
}

static json_t *allocating_stacks(const glh_object *object)
{
    json_t *stacks = json_array();
    size_t count = 0;
    GLH_EACH (struct glh_allocation_stack, stack, object->stacks) {
        if (!stack->stack || stack->allocations == 0 || count++ >= MOST_STACKS)
            continue;
        json_t *data = stack_data(NULL, stack->stack, stack->cost);
        json_object_set_new(data, "allocations", glh_json_count(stack->allocations));
        json_object_set_new(data, "bytes", glh_json_count(stack->bytes));
        json_array_append_new(stacks, data);
    }
    return some_of(stacks, count);
}

/* Paths with the same callers and function are one stack, shown at its costliest instruction. */
static json_t *accessing_stacks(const GPtrArray *paths)
{
    g_autoptr(glh_stack_tree) tree = glh_stack_tree_new();
    g_autoptr(GHashTable) costliest = g_hash_table_new(NULL, NULL);
    g_autoptr(glh_stack_tree) ranking = glh_stack_tree_new();
    GLH_EACH_POINTER (struct glh_path, path, paths) {
        struct glh_branch *callers = glh_stack_tree_add(tree, &tree->root, path->callers, 0);
        struct glh_branch *stack =
            glh_stack_tree_add(tree, callers, path->touch->code->function, 0);
        if (!g_hash_table_contains(costliest, stack))
            g_hash_table_insert(costliest, stack, path);
        glh_stack_tree_add(ranking, &ranking->root, g_hash_table_lookup(costliest, stack),
                           path->cost);
    }
    glh_stack_tree_sort(ranking);
    json_t *stacks = json_array();
    size_t count = g_hash_table_size(costliest);
    for (size_t i = 0; i < MIN(count, MOST_STACKS); i++) {
        const struct glh_branch *ranked = ranking->root.children->pdata[i];
        const struct glh_path *path = ranked->key;
        json_array_append_new(stacks, stack_data(path->touch->code, path->callers, ranked->weight));
    }
    return some_of(stacks, count);
}

static json_t *layout_row(const glh_object *object, const struct glh_layout_row *row)
{
    static const char *const kinds[] = {
        [GLH_LAYOUT_MEMBER] = "member",     [GLH_LAYOUT_OPEN] = "nest",
        [GLH_LAYOUT_HOLE] = "hole",         [GLH_LAYOUT_PADDING] = "padding",
        [GLH_LAYOUT_BOUNDARY] = "boundary",
    };
    const struct glh_member *member = row->member ? row->member : &(struct glh_member){0};
    return json_pack("{ss si so so so so si so}", "kind", kinds[row->kind], "depth", row->depth,
                     "offset", glh_json_count(row->offset), "bytes", glh_json_count(row->bytes),
                     "name", glh_html_text(member->name), "type",
                     glh_html_text(member->type ? member->type->name : NULL), "bits", member->bits,
                     "share", glh_json_real(glh_ratio(row->cost, object->costs.cost)));
}

static json_t *layout(const glh_profile *profile, const glh_object *object)
{
    g_autoptr(GArray) all = glh_layout_of(object, profile->line_bytes);
    if (all->len == 0)
        return json_null();
    json_t *rows = json_array();
    int left_out = 0;
    GLH_EACH (struct glh_layout_row, row, all) {
        if (row->cost <= 0 && json_array_size(rows) >= MOST_IDLE_ROWS)
            left_out += row->kind == GLH_LAYOUT_MEMBER;
        else if (row->kind != GLH_LAYOUT_CLOSE)
            json_array_append_new(rows, layout_row(object, row));
    }
    double unplaced = 0;
    GLH_EACH_POINTER (struct glh_group, group, object->fields)
        unplaced += group->field ? 0 : group->costs.cost;
    return json_pack("{so so si so}", "rows", rows, "bytes", glh_json_count(object->type->bytes),
                     "left_out", left_out, "unplaced",
                     glh_json_real(glh_ratio(unplaced, object->costs.cost)));
}

json_t *glh_html_detail(const glh_profile *profile, const glh_object *object,
                        const GPtrArray *paths, glh_sources *sources)
{
    return json_pack("{so so so so so so}", "usage", glh_json_usage(object), "layout",
                     layout(profile, object), "map", glh_html_map(object), "source",
                     glh_html_source(profile, object, sources), "allocated",
                     allocating_stacks(object), "accessed", accessing_stacks(paths));
}
