/* Changes that the evidence says are worth trying. docs/findings.md explains the thresholds. */
#pragma once
#include "report/analysis/advice/usage.h"

enum { GLH_MOST_FINDINGS = 5 };

enum glh_finding_kind {
    GLH_FINDING_HOT_FIELDS,
    GLH_FINDING_LAYOUT_WALK,
    GLH_FINDING_CONFLICT,
    GLH_FINDING_POINTER_CHASE,
    GLH_FINDING_RANDOM_ACCESS,
    GLH_FINDING_SHORT_RUNS,
    GLH_FINDING_BINARY_SEARCH,
    GLH_FINDING_FALSE_SHARING,
    GLH_FINDING_CHURN,
    GLH_FINDING_REMOTE_MEMORY,
    GLH_FINDING_KIND_COUNT
};

enum glh_huge_pages {
    GLH_HUGE_PAGES_MAYBE, /* it may have them, or the recording does not say */
    GLH_HUGE_PAGES_NOT_ASKED_FOR,
    GLH_HUGE_PAGES_OFF,
};

/* What the two sides of false sharing are. */
enum glh_neighbours {
    GLH_NEIGHBOURS_NAMED,       /* different members or objects */
    GLH_NEIGHBOURS_ELEMENTS,    /* of an array with about one for each thread */
    GLH_NEIGHBOURS_INTERLEAVED, /* elements of a long array, on many of its lines */
    GLH_NEIGHBOURS_BLOCKS,      /* of one object */
    GLH_NEIGHBOURS_UNTYPED,     /* bytes with one name */
};

struct glh_finding {
    enum glh_finding_kind kind;
    const glh_object *object;
    const struct glh_location *line; /* or NULL */
    const struct glh_use *use;       /* the costliest loop that shows it; or NULL */
    double share;                    /* at stake */
    bool wants_simulation;           /* which would settle it */

    struct {
        GPtrArray *order; /* struct glh_flat_member: all of them, the hot ones first */
        size_t hot_count;
        uint64_t hot_bytes;
        size_t loops;
        bool order_helps; /* some loop would touch fewer lines */
        bool can_split;   /* else each block is one element, and only the order can help */
    } hot_fields;
    bool is_pooled; /* a chase's nodes lie within larger blocks */
    uint64_t lines; /* that a walk touches before it uses one again; 0 if unknown */
    struct {
        uint64_t padding; /* bytes; 0 if no stride is to blame */
        int level;        /* enum glh_sim_level, or -1 unless a simulation counted these: */
        uint64_t conflicts, misses;
        size_t objects; /* that evict one another, with no stride to blame */
    } conflict;
    struct {
        enum glh_huge_pages huge_pages;
    } random_access;
    struct {
        const struct glh_conflict *conflict;
        enum glh_neighbours neighbours;
        uint64_t elements[2];   /* each side's index, between elements */
        uint64_t element_bytes; /* between elements or blocks */
    } sharing;
    struct {
        bool grows;      /* by realloc, or as a container does */
        uint64_t faults; /* 0 if the time is the allocator's; else these are of all such objects: */
        size_t objects;
        uint64_t largest_block;
    } churn;
};

struct glh_findings {
    struct glh_finding items[GLH_MOST_FINDINGS]; /* costliest first */
    size_t count;
};

/* The share of a row that is no data, such as the allocator's. */
double glh_share_of_row(const glh_profile *profile, enum glh_object_kind kind);

/* Call it last. */
void glh_findings_finish(glh_profile *profile);
