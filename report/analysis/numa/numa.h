/* Which nodes' threads used which nodes' pages, and why they differ. */
#pragma once
#include "report/analysis/profile/profile.h"

struct glh_node_pair {
    unsigned cpu_node, page_node;
    double cost;
    uint64_t samples;
};

enum glh_remote_cause {
    GLH_REMOTE_UNEXPLAINED, /* or there is nothing to gain */
    GLH_REMOTE_FIRST_TOUCH, /* each part has its users, but another thread touched it first */
    GLH_REMOTE_SHARED,      /* threads on several nodes use the same parts */
    GLH_REMOTE_MIGRATION,   /* its threads have left the nodes that hold their parts */
};

/* Of an object or of the profile. Only samples with both nodes known count. */
struct glh_numa {
    double cost, remote_cost;
    uint64_t samples, remote_samples;
    GArray *pairs; /* struct glh_node_pair, costliest first */

    /* The rest is of objects with remote samples. */
    double uncached_cost; /* the part of remote_cost that no cache served, as far as is known */
    enum glh_remote_cause cause;
    unsigned home;    /* the node whose pages had the most samples */
    double home_part; /* of the samples */
    bool is_read_mostly;
    unsigned migrated_threads;
    const struct glh_location *remote_line; /* the costliest; or NULL */
    const struct glh_location *first_line;  /* that touched most pages first; or NULL */
    bool first_line_faulted; /* it was seen to fault, and was not just the earliest to write */
};

/* Nearly all of it is on one node. */
static inline bool glh_numa_is_concentrated(const struct glh_numa *numa)
{
    return numa->home_part >= 0.8;
}

/* As JSON has it: "first-touch", "shared" or "migration"; or NULL. */
const char *glh_remote_cause_name(enum glh_remote_cause cause);

/* Sets the `numa` of the profile and of each object, if any process ran on several nodes. */
void glh_numa_finish(glh_profile *profile);
