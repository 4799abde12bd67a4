/* The insides of one recording's symbols, for this folder only. */
#pragma once
#include "report/symbols/binary/binary.h"

struct glh_symbols {
    glh_symbolizer *symbolizer;
    const glh_recording *recording;
    GHashTable *binaries;       /* those that were asked about, by module id */
    GHashTable *allocations;    /* by owner id; NULL until one is asked for */
    GHashTable *labels;         /* locations of a trace's instructions, by address */
    GPtrArray *packed_warnings; /* NULL unless the recording's names were read */
    bool has_unreadable_names;
};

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

/* NULL for a module that the recording lacks. Sets `address` to the one in the file. */
glh_binary *glh_symbols_locate(glh_symbols *symbols, uint32_t id, uint64_t *address);

/* The answers so far as bytes, and back. Reading fails if the bytes are damaged or newer. */
GBytes *glh_names_write(glh_symbols *symbols);
bool glh_names_read(glh_symbols *symbols, GBytes *bytes);
