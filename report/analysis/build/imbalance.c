/* How unevenly each object's cost falls on the ranks. */
#include "report/analysis/build/builder.h"

static void add_rank(struct glh_imbalance *imbalance, const struct glh_group *rank, double cost,
                     size_t ranks)
{
    if (!imbalance->heaviest || cost > imbalance->most) {
        imbalance->heaviest = rank;
        imbalance->most = cost;
    }
    if (!imbalance->lightest || cost < imbalance->least) {
        imbalance->lightest = rank;
        imbalance->least = cost;
    }
    imbalance->mean += cost / (double)ranks;
    imbalance->ratio = imbalance->mean > 0 ? imbalance->most / imbalance->mean : 1;
}

void glh_imbalance_finish(glh_profile *profile)
{
    const GPtrArray *ranks = profile->groups[GLH_BY_RANK];
    GLH_EACH_POINTER (const struct glh_group, rank, ranks) {
        g_autofree double *costs = g_new0(double, profile->objects->len);
        GLH_EACH (const struct glh_object_cost, object_cost, rank->object_costs)
            costs[object_cost->object->index] = object_cost->cost;
        GLH_EACH_POINTER (glh_object, object, profile->objects) {
            if (object->costs.cost <= 0)
                break;
            add_rank(&object->imbalance, rank, costs[object->index], ranks->len);
        }
    }
}
