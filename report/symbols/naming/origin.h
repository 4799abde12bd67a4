/* From a value in a function's dataflow back to the path that it points to. */
#pragma once
#include "report/symbols/naming/function.h"
#include "report/symbols/naming/path.h"

struct glh_viewpoint {
    struct glh_function *function;
    uint32_t node;
    /* The block of the function, perhaps an inlined one, whose variables may be roots. With none,
     * the most specific type is sought. */
    struct glh_scope *scope;
};

struct glh_provenance {
    struct glh_path path;
    /* What the root points to, or else where it lies; NULL if unknown. */
    const struct glh_sum *root_value;
};

/* The object at an address. A path has a root only if all the ways to the node agree on it.
 * With no goal, it ends at the last pointer on the way. */
bool glh_origin_of(const struct glh_viewpoint *from, const struct glh_sum *address,
                   const struct glh_goal *goal, struct glh_provenance *origin);

/* The same for what a parameter of an inlined function points to. */
bool glh_origin_of_parameter(const struct glh_viewpoint *from, struct glh_scope *callee,
                             Dwarf_Die *parameter, const struct glh_goal *goal,
                             struct glh_provenance *origin);

/* The value that a variable of `scope` has at the viewpoint, or had first; NULL if unknown. */
const struct glh_sum *glh_variable_value(const struct glh_viewpoint *from, struct glh_scope *scope,
                                         Dwarf_Die *variable);
