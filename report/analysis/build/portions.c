/* Each group's cost by object. */
#include "report/analysis/build/builder.h"

struct sum {
    struct glh_group *group;
    struct glh_portion portion;
};

void glh_portions_add(struct glh_builder *builder, struct glh_group *group,
                      const glh_object *object, double cost)
{
    if (!builder->portions)
        builder->portions = glh_index_new(sizeof(struct sum));
    struct sum *sum = glh_index_get(builder->portions, GLH_KEY(group, object));
    *sum = (struct sum){group, {object, sum->portion.cost + cost}};
}

void glh_portions_flush(struct glh_builder *builder)
{
    g_autoptr(glh_index) sums = g_steal_pointer(&builder->portions);
    if (!sums)
        return;
    GLH_EACH_POINTER (struct sum, sum, sums->records)
        glh_builder_append(builder, &sum->group->portions, &sum->portion, sizeof sum->portion);
}

static int compare_objects(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_portion *)left)->object->index,
                     ((const struct glh_portion *)right)->object->index);
}

static int compare_costs(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_portion *)right)->cost,
                     ((const struct glh_portion *)left)->cost);
}

void glh_portions_finish(struct glh_group *group)
{
    struct glh_portion *kept = (void *)group->portions->data;
    guint count = 0;
    g_array_sort(group->portions, compare_objects);
    GLH_EACH (const struct glh_portion, portion, group->portions) {
        if (count && kept[count - 1].object == portion->object)
            kept[count - 1].cost += portion->cost;
        else
            kept[count++] = *portion;
    }
    g_array_set_size(group->portions, count);
    g_array_sort(group->portions, compare_costs);
}
