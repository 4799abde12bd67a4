/* A call on the way to the allocator, and the functions that are at it. */
#pragma once
#include "report/symbols/dwarf/scopes.h"

enum glh_role {
    GLH_ROLE_SYSTEM, /* operator new, or from a system header or a runtime */
    GLH_ROLE_BARE,   /* there is no DWARF to judge it by */
    GLH_ROLE_USER,
};

/* A function at the call: the real one, or one inlined into it. */
struct glh_call_level {
    const struct glh_location *location;
    struct glh_scope *scope; /* the innermost block of it; NULL with no DWARF */
    const char *callee;      /* the function that it calls here; "" if that is computed */
    enum glh_role role;
    const struct glh_type *element; /* what it allocates, if it is an allocator or make_unique */
};

struct glh_call_site {
    glh_binary *binary;
    uint64_t address;
    uint64_t function;  /* where the real function starts; 0 if the code is gone */
    uint64_t target;    /* 0 if it is computed or unknown */
    const char *symbol; /* of the target, or "" */
    size_t level_count;
    struct glh_call_level levels[]; /* innermost first */
};

/* `address` is in the instruction. The binary keeps the result. */
const struct glh_call_site *glh_call_at(glh_binary *binary, uint64_t address);

/* A function that ends by jumping to another leaves no frame. Fills `jumps` with those between
 * `call` and `inner`, the next call in, or the allocator if that is NULL; outermost first. */
enum { GLH_MAX_TAIL_CALLS = 3 };
size_t glh_call_tails(const struct glh_call_site *call, const struct glh_call_site *inner,
                      const struct glh_call_site *jumps[GLH_MAX_TAIL_CALLS]);
