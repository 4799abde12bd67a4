/* The name and type of a heap object. */
#pragma once
#include "report/symbols/binary/symbolizer.h"

/* What an owner's blocks are. */
struct glh_allocation {
    const char *key;  /* interned; owners with one key, in any recording, are one object */
    const char *name; /* "prices", "SD.nuclide_grid", the declared name, or "main (prog.c:12)" */
    bool is_named;    /* false when `name` only says where */
    const struct glh_location *site; /* the user's own call; NULL for an owner with no stack */
    /* The object's element type, or NULL for unknown. It weighs all the recording's samples, so is
     * the same for all owners of a key and in any window of time. */
    const struct glh_type *type;
    /* Where the first element lies in a block. Negative if that is unknown, or if this owner's
     * blocks hold something else, such as a hash table's buckets. */
    int64_t first_element;
    bool is_header; /* a block holds one element, perhaps with other data after it */
};

/* The offset in allocation->type of an offset in one of its blocks, or -1. */
int64_t glh_allocation_offset(const struct glh_allocation *allocation, int64_t offset);

/* The first function at an allocating call that is no wrapper, or NULL if all are. `address` lies
 * in the call: a return address less 1. */
const struct glh_location *glh_binary_site(glh_binary *binary, uint64_t address);
