/* How unevenly each object's cost falls on the ranks. */
#include "report/analysis/builder.h"

static void add_rank(struct glh_imbalance *imbalance, const struct glh_group *rank, double cost)
{
    if (!imbalance->heaviest || cost > imbalance->most) {
        imbalance->heaviest = rank;
        imbalance->most = cost;
    }
    if (!imbalance->lightest || cost < imbalance->least) {
        imbalance->lightest = rank;
        imbalance->least = cost;
    }
    imbalance->mean += cost;
}

void glh_imbalance_finish(struct glh_builder *builder)
{
    const GPtrArray *ranks = builder->profile->groups[GLH_BY_RANK];
    GLH_EACH_POINTER (glh_object, object, builder->profile->objects) {
        struct glh_imbalance *imbalance = &object->imbalance;
        if (ranks->len == 0 || object->costs.cost <= 0)
            continue;
        GLH_EACH_POINTER (const struct glh_group, rank, ranks) {
            const struct glh_group_portion *sum =
                glh_index_find(builder->portions, GLH_KEY(rank, object));
            add_rank(imbalance, rank, sum ? sum->portion.cost : 0);
        }
        imbalance->mean /= ranks->len;
        imbalance->ratio = imbalance->mean > 0 ? imbalance->most / imbalance->mean : 1;
    }
}
