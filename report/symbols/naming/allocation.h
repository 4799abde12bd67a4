/* The name and type of a heap object. */
#pragma once
#include "report/symbols/binary/symbolizer.h"

/* How sure a name is. Stored in packed recordings: add to the end only. */
enum glh_confidence {
    GLH_UNGRADED, /* packed by a release that kept no grade */
    GLH_NEUTRAL,  /* it only says where */
    GLH_LIKELY,   /* one kind of evidence gives it */
    GLH_CERTAIN,  /* two kinds agree, or the program declared it */
};

struct glh_naming {
    enum glh_confidence confidence;
    const char *reason; /* NULL if ungraded */
    /* Other names of the blocks on their way, and their other sites as "/folder/prog.c:12". Each
     * ends in a newline. May be NULL. */
    const char *aliases;
};

/* What an owner's blocks are. Its strings are interned. */
struct glh_allocation {
    const char *key;  /* owners with one key, in any recording, are one object */
    const char *name; /* "prices", "SD.nuclide_grid", the declared name, or "main (prog.c:12)" */
    bool is_named;    /* false when `name` only says where */
    const struct glh_location *site; /* where it comes to rest; NULL for an owner with no stack */
    /* The object's element type, or NULL for unknown. It weighs all the recording's samples, so is
     * the same for all owners of a key and in any window of time. */
    const struct glh_type *type;
    /* Where the first element lies in a block. Negative if that is unknown, or if this owner's
     * blocks hold something else, such as a hash table's buckets. */
    int64_t first_element;
    bool is_header; /* a block holds one element, perhaps with other data after it */
    /* A block holds objects of several types. `type` is then only a name that lists them, and each
     * access has a type of its own. */
    bool is_pool;
    struct glh_naming naming;
};

/* The one kept copy of a draft. */
const struct glh_allocation *glh_allocation_intern(glh_symbolizer *symbolizer,
                                                   const struct glh_allocation *draft);

/* The offset in allocation->type of an offset in one of its blocks, or -1. */
int64_t glh_allocation_offset(const struct glh_allocation *allocation, int64_t offset);

#define GLH_NO_OFFSET INT64_MIN

/* An instruction accesses memory `offset` bytes into a `type`, or into an array of them. */
struct glh_typed_access {
    const struct glh_type *type;
    int64_t offset;
    bool is_indexed;
    /* The pointer or container that it goes through, such as "grid->cells", with its key and the
     * declaration of its root; or NULL. */
    const struct glh_variable *through;
    int argument; /* if that is only what the function was given: which one, from 1; else 0 */
    const char *function; /* the symbol of the one that it lies in */
    const char
        *callee; /* that of the one that gets the pointer, if it is passed and not accessed */
};

/* The offset within one element, or -1 if an index hides it. */
int64_t glh_typed_access_offset(const struct glh_typed_access *access);

/* An address in a binary's file. For a call it lies in the instruction: a return address less 1. */
struct glh_binary_address {
    glh_binary *binary; /* NULL if unknown */
    uint64_t address;
};
