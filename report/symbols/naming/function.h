/* A function's dataflow, and the values and addresses that DWARF gives its variables in it. */
#pragma once
#include "report/symbols/dwarf/scopes.h"
#include "report/symbols/flow/dataflow.h"

/* From `node` on, a variable holds `value` at `offset`; or that offset of it lies at `value`. */
struct glh_holder {
    const struct glh_sum *value;
    struct glh_binding *binding;
    struct glh_scope *scope;
    int64_t offset;
    uint32_t node;
    bool is_address;
};

struct glh_function {
    glh_binary *binary;
    struct glh_dataflow *flow;
    struct glh_scope *scope; /* NULL with no DWARF */
    GArray *holders;         /* struct glh_holder */
    GHashTable *by_terms;    /* the indexes of the holders, by their value less its constant */
    GArray *stores;          /* struct glh_store */
};

/* A word that is written to memory. */
struct glh_store {
    const struct glh_sum *address, *value;
    uint32_t node;
    bool is_one_of; /* of the places that its instruction chooses among */
};

/* The function that contains an address; NULL if its code is gone or is too large. It lasts until
 * the next glh_functions_trim. */
struct glh_function *glh_function_at(glh_binary *binary, uint64_t address);

/* Frees the functions that were read, if they take much memory. */
void glh_functions_trim(glh_binary *binary);

/* The first node of the instruction that holds an address; 0 if that cannot be reached. */
uint32_t glh_function_node(const struct glh_function *function, uint64_t address);

static inline const struct glh_step *glh_function_step(const struct glh_function *function,
                                                       uint32_t node)
{
    return glh_node_at(function->flow->graph, node)->step;
}

/* Grows along every path that takes no loop twice. */
uint64_t glh_function_order(const struct glh_function *function, uint32_t node);

/* The indexes (size_t) of the holders whose value differs from `value` by a constant; or NULL. */
const GArray *glh_function_holders(const struct glh_function *function,
                                   const struct glh_sum *value);

/* Whether a variable that has one address for its whole scope owns it at a node. Others may share
 * that slot of the frame. `also` is a scope that counts as entered, or NULL. */
bool glh_holder_is_live(const struct glh_function *function, const struct glh_holder *holder,
                        uint32_t node, const struct glh_scope *also);

static inline bool glh_is_frame_address(const struct glh_function *function,
                                        const struct glh_sum *address)
{
    return glh_is_in_frame(function->flow, address);
}

/* Whether an offset from an address in a variable of the frame leads out of that variable, as one
 * from a container's end marker does. Where ways merge, the code never comes by such a one. */
bool glh_leaves_variable(const struct glh_function *function, const struct glh_sum *start,
                         int64_t offset);

/* The number of the argument that a value is, give or take a constant; or -1. */
int glh_function_argument(const struct glh_function *function, const struct glh_sum *value);

/* The DWARF of the function that a step calls; NULL if there is none. */
Dwarf_Die *glh_callee_die(glh_binary *binary, const struct glh_step *step);
