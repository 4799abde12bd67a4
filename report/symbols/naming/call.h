/* A call on the way to the allocator, and the part that each function at it plays. */
#pragma once
#include "report/symbols/dwarf/lines.h"
#include "report/symbols/dwarf/scopes.h"
#include "report/symbols/naming/flow.h"

enum glh_role {
    GLH_ROLE_SYSTEM,  /* operator new, or from a system header or a runtime */
    GLH_ROLE_UNTYPED, /* hands the block on as void *: a wrapper if its caller is the user's */
    GLH_ROLE_BARE,    /* there is no DWARF to judge it by */
    GLH_ROLE_USER,
};

/* A function at the call: the real one, or one inlined into it. */
struct glh_level {
    const struct glh_location *location;
    struct glh_scope *scope; /* the innermost block of it; NULL with no DWARF */
    enum glh_role role;
    const struct glh_type *element; /* what it allocates, if it is an allocator or make_unique */
};

struct glh_call {
    glh_binary *binary;
    const struct glh_listing *listing; /* NULL if the code is gone; so then is `step` */
    const struct glh_step *step;
    uint8_t out_register; /* points to where the callee puts the block; or GLH_NO_REGISTER */
    bool hands_on;        /* the real function gives its caller the block, if it gets it */
    struct glh_flow flow;
    size_t level_count;
    struct glh_level levels[]; /* innermost first */
};

/* `address` is in the instruction. The binary keeps the answer. */
const struct glh_call *glh_call_at(glh_binary *binary, uint64_t address);

/* The block's course near the call, as in glh_follow. */
void glh_call_follow(const struct glh_call *call, GArray *events);

/* A function that ends by jumping to another leaves no frame. Fills `jumps` with those between
 * `call` and `inner`, the next call in, or the allocator if that is NULL; outermost first. */
enum { GLH_MAX_TAIL_CALLS = 3 };
size_t glh_call_tails(const struct glh_call *call, const struct glh_call *inner,
                      const struct glh_call *jumps[GLH_MAX_TAIL_CALLS]);
