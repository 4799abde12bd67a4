/* Where the functions at one call put a block, by the machine code and the source together. */
#pragma once
#include "report/symbols/naming/carrier.h"

/* What a path rests on; there may be several. */
enum { GLH_BY_CODE = 1, GLH_BY_SOURCE = 2, GLH_BY_DECLARATION = 4 };

/* What one of the user's functions does with what the call carries. */
struct glh_hop {
    const struct glh_call_level *level;
    const struct glh_path *path; /* to its pointer, or to the object that holds it; or NULL */
    unsigned evidence;
    bool is_returned;            /* so `path` is only a local that it passes */
    bool is_by_parameter;        /* the function has the object from its caller */
    bool is_disputed;            /* the readers disagree, so there is no path */
    bool is_chunk;               /* the function keeps it, and returns pieces of such blocks */
    const struct glh_type *type; /* that the pointer points to, or NULL */
    int64_t offset;              /* of that from the call's result, or GLH_INEXACT */
};

struct glh_summary {
    const struct glh_call_site *call;
    struct glh_carrier in, out;
    bool extends;            /* `out` carries the root of the last hop's path */
    int64_t returned_offset; /* of the function's result from the call's */
    int64_t allocator_offset;
    struct glh_rounding rounding;
    bool is_used, is_lost; /* as in glh_uses */
    size_t hop_count;
    struct glh_hop hops[]; /* innermost first */
};

/* The binary keeps the result. */
const struct glh_summary *glh_summary_of(const struct glh_call_site *call,
                                         const struct glh_carrier *in);
