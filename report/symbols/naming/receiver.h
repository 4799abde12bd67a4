/* The variable or member that gets a block at the user's own call. */
#pragma once
#include "report/symbols/naming/call.h"
#include "report/symbols/naming/place.h"

struct glh_receiver {
    const char *name;            /* NULL if none was found */
    const struct glh_type *type; /* of the elements; NULL for void */
    int64_t offset;              /* of its pointer from the one that arrived, or GLH_INEXACT */
    const struct glh_type *held; /* by a vector or the like, going by its template argument */
};

/* `arrives`: the call gives the block itself, and does not just put it in a container. */
const struct glh_receiver *glh_receiver_at(const struct glh_call *call, size_t level, bool arrives);

/* The same from a declaration on the call's line, and from the line's text. `place` has its binary
 * and home class set. They leave it at the pointer or container, or with only a text. */
bool glh_receiver_declared(const struct glh_level *level, struct glh_place *place);
bool glh_receiver_in_source(const struct glh_call *call, const struct glh_level *level,
                            struct glh_place *place);
