/* Follows a block outwards along its allocation stack, until it comes to rest. */
#pragma once
#include "report/symbols/naming/walk.h"

/* A member or variable that the block could be named for. */
struct glh_stop {
    const char *key;          /* of its declaration, and of the way from there to the block */
    const char *name;         /* as the code at `site` has it */
    const char *general_name; /* right for all that have the key: "table::first" */
    const struct glh_location *site;
    unsigned evidence;
    bool is_variable;
    bool is_copy;         /* a local pointer or a parameter, which may alias others */
    bool is_embedded;     /* it holds the previous stop's object in place */
    bool is_generic;      /* the only storage of its record, or a link: it says nothing by itself */
    bool is_nameless;     /* that storage in a template, which is a wrapper like std::vector */
    bool is_in_container; /* its record has few members that own anything */
    bool is_untyped;      /* it is a void *, which may get blocks of any type */
    bool is_by_parameter; /* `name` starts with a parameter */
};

struct glh_route {
    GArray *stops;                   /* struct glh_stop, innermost first */
    GArray *locals;                  /* struct glh_stop: those that it passed on the way */
    GPtrArray *aliases;              /* interned: every name on the way */
    const char *neutral_name;        /* for where no stop will do */
    const struct glh_location *site; /* of that; NULL with no stack */
    bool is_disputed;

    const struct glh_type *type;  /* of the elements, as declared; or NULL */
    int64_t first_element;        /* negative if unknown */
    struct glh_rounding rounding; /* which may be why that is unknown */
    bool is_in_container;         /* of a library, so the type is certain */
    bool is_array_new, is_chunk;
};

void glh_route_init(struct glh_route *route, const struct glh_block_walk *walk);
void glh_route_clear(struct glh_route *route);

/* The first stop that means something by itself, or NULL. */
const struct glh_stop *glh_route_first_stop(const struct glh_route *route);

/* The call at which the block of one stack comes to rest, as far as that stack alone can tell; NULL
 * if there is no code. */
const struct glh_location *glh_allocation_site(const struct glh_binary_address *calls,
                                               size_t count);
