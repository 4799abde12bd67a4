/* Infers each owner's name and type. */
#pragma once
#include "report/symbols/binary/modules.h"
#include "report/symbols/naming/allocation.h"

/* What the code says of the blocks that reach the user by one chain of calls. */
struct glh_claim {
    struct glh_allocation allocation;
    bool is_in_container; /* so the type is certain */
    bool is_array_new;
    uint64_t bytes, largest_block;
    const struct glh_allocation *answer;
};

/* Works out every owner's claim. Returns them by owner id; `claims` owns them. */
GHashTable *glh_claim_owners(glh_symbols *symbols, GPtrArray *claims);

/* Gives the claims of each key one type, weighing the samples too. */
void glh_settle_types(glh_symbols *symbols, GPtrArray *claims, GHashTable *claims_by_owner);

/* The one kept copy of an answer. */
const struct glh_allocation *glh_allocation_intern(glh_symbolizer *symbolizer,
                                                   const struct glh_allocation *draft);
