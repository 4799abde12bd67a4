#pragma once
#include "report/analysis/numa/numa.h"

static inline bool glh_has_nodes(const struct glh_resolved_sample *sample)
{
    return sample->cpu_node && sample->page_node;
}

static inline bool glh_is_remote(const struct glh_resolved_sample *sample)
{
    return glh_has_nodes(sample) && sample->cpu_node != sample->page_node;
}

/* Sets the part of `numa` that is only of objects with remote samples. */
void glh_numa_explain(const glh_profile *profile, const glh_object *object, struct glh_numa *numa);
