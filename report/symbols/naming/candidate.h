/* The blocks of one route while they are named, grouped and typed. */
#pragma once
#include "report/symbols/binary/modules.h"
#include "report/symbols/naming/route.h"

struct glh_candidate {
    struct glh_route route;
    const struct glh_stop *stop; /* the one that names it; NULL for a neutral name */
    struct glh_allocation allocation;
    uint64_t bytes, largest_block;
};

/* The candidates that have one key. */
struct glh_heap_object {
    GPtrArray *candidates; /* most bytes first */
    GPtrArray *samples;    /* struct glh_sample */
    GHashTable *by_owner;  /* every candidate, by owner id */
};
