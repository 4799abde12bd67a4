/* The blocks and inlined calls of a function, and where their variables are at each instruction. */
#pragma once
#include "report/symbols/binary/binary.h"
#include "report/symbols/binary/machine.h"
#include "report/symbols/dwarf/debug.h"

enum glh_storage {
    GLH_AS_VALUE,    /* its value is base + offset; with offset 0, it is in that register */
    GLH_IN_MEMORY,   /* it lies at base + offset */
    GLH_BY_POINTER,  /* its address lies at base + offset */
    GLH_AS_ARGUMENT, /* its value is what `base` held when the function began, plus offset */
    GLH_AS_ALIAS,    /* it points `offset` into the variable `alias`, which has no address */
};

/* Where a variable, or a piece of it, is over a range of code. */
struct glh_binding {
    struct glh_interval range;
    Dwarf_Die variable, alias;
    uint64_t piece_offset, bytes; /* bytes: of the piece or the variable; 0 if unknown */
    enum glh_storage storage;
    struct glh_slot slot;
};

struct glh_scope {
    Dwarf_Die die;
    struct glh_scope *parent;
    struct glh_scope *function; /* the function or inlined call that it is, or is a block of */
    GArray *inner;              /* the ranges of the scopes in it */
    GPtrArray *children;
    GArray *bindings;
};

/* The innermost scope at an address, or NULL. */
struct glh_scope *glh_scope_at(glh_binary *binary, uint64_t address);

/* struct glh_binding, of this scope's own variables. */
GArray *glh_scope_bindings(struct glh_scope *scope);

/* Whether `scope` is `outer` or lies in it. */
bool glh_scope_within(const struct glh_scope *scope, const struct glh_scope *outer);

/* Sets `live` to the struct glh_live of the scopes at an address, and of `also` and those around
 * it: an optimiser moves instructions out of their scopes. */
struct glh_live {
    struct glh_binding *binding;
    struct glh_scope *scope;
};
void glh_scope_live(glh_binary *binary, uint64_t address, struct glh_scope *also, GArray *live);

/* Whether a function, or the one that a block is in, is from a system header. */
bool glh_scope_is_system(glh_binary *binary, struct glh_scope *scope);

/* The same address from the CFA if the unwind table relates its base to that at `code`. */
struct glh_slot glh_slot_in_frame(glh_binary *binary, uint64_t code, struct glh_slot slot);
