/* Each group's cost by object. */
#include "report/analysis/build/builder.h"

struct sum {
    struct glh_group *group;
    struct glh_object_cost object_cost;
};

void glh_object_costs_add(struct glh_builder *builder, struct glh_group *group,
                          const glh_object *object, double cost)
{
    if (!builder->object_costs)
        builder->object_costs = glh_index_new(sizeof(struct sum));
    struct sum *sum = glh_index_get(builder->object_costs, GLH_KEY(group, object));
    *sum = (struct sum){group, {object, sum->object_cost.cost + cost}};
}

void glh_object_costs_flush(struct glh_builder *builder)
{
    g_autoptr(glh_index) sums = g_steal_pointer(&builder->object_costs);
    if (!sums)
        return;
    GLH_EACH_POINTER (struct sum, sum, sums->records)
        glh_builder_append(builder, &sum->group->object_costs, &sum->object_cost,
                           sizeof sum->object_cost);
}

static int compare_objects(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_object_cost *)left)->object->index,
                     ((const struct glh_object_cost *)right)->object->index);
}

static int compare_costs(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_object_cost *)right)->cost,
                     ((const struct glh_object_cost *)left)->cost);
}

void glh_object_costs_finish(struct glh_group *group)
{
    struct glh_object_cost *kept = (void *)group->object_costs->data;
    guint count = 0;
    g_array_sort(group->object_costs, compare_objects);
    GLH_EACH (const struct glh_object_cost, object_cost, group->object_costs) {
        if (count && kept[count - 1].object == object_cost->object)
            kept[count - 1].cost += object_cost->cost;
        else
            kept[count++] = *object_cost;
    }
    g_array_set_size(group->object_costs, count);
    g_array_sort(group->object_costs, compare_costs);
}
