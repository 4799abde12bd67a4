/* Where the machine code of one function, perhaps an inlined one, leaves a new block. */
#pragma once
#include "report/symbols/naming/uses.h"

struct glh_destination {
    struct glh_provenance origin;  /* the pointer or container that holds the block */
    const struct glh_sum *address; /* of that, if a store of this function wrote it */
    int64_t offset;                /* of the pointer in the block, or GLH_INEXACT */
    const struct glh_type *type;   /* that it points to */
    bool is_certain;               /* it is assigned or declared at the call's own line */
    bool is_merged;                /* it gets other pointers too */
    bool is_new_node;              /* it lies in another new block */
};

/* `from` is at the allocating call, which the function's source has at `site`. */

/* The variable that holds it first. */
bool glh_find_local(const struct glh_viewpoint *from, const struct glh_location *site,
                    const glh_uses *uses, struct glh_destination *local);

/* The global, member or element that it is stored in, if that outranks `local`, which may be NULL.
 */
bool glh_find_store(const struct glh_viewpoint *from, const struct glh_location *site,
                    const glh_uses *uses, const struct glh_destination *local,
                    struct glh_destination *store);

/* The same for a store that a callee makes, such as a table's insert function. */
bool glh_find_store_by_callee(const struct glh_viewpoint *from, const glh_uses *uses,
                              const struct glh_destination *local, struct glh_destination *store);

/* The class whose constructor runs on the block, or NULL. */
const struct glh_type *glh_constructed_type(const glh_uses *uses, int64_t *offset);

/* Whether the function keeps a pointer past `offset` in the block, as an arena does. */
bool glh_keeps_cursor(const glh_uses *uses, int64_t offset);

/* Whether code of a scope's function frees the block. */
bool glh_is_freed_in(const glh_uses *uses, const struct glh_scope *scope);
