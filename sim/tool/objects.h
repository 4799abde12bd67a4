/* Which object each address belongs to. */
#pragma once
#include "sim/count/rows.h"
#include "sim/tool/host/ranges.h"

/* The tool's own layers, after those of the library. Their owners are modules' numbers, and for
 * stacks threads' numbers. */
enum { GLH_LAYER_TLS = GLH_LAYER_COUNT, GLH_LAYER_MODULE, GLH_LAYER_STACK, GLH_ALL_LAYERS };

struct glh_object_at {
    glh_subject subject;
    uint32_t token;         /* as distinct as the subject, but shorter; never 0 */
    bool is_lasting;        /* no small heap block can come or go within `alike` */
    struct glh_span alike;  /* addresses round this one that have the same subject */
    struct glh_range range; /* that holds it; for a global, `start` is the module's bias */
};

void glh_objects_add(int layer, struct glh_range range);

/* Removes the range that starts here; of a mapping, just `bytes`. */
void glh_objects_remove(int layer, uint64_t start, uint64_t bytes);

struct glh_object_at glh_object_at(uint64_t address);

/* Call a little before glh_object_at, which is slow in a large heap of small blocks. */
void glh_objects_prefetch(uint64_t address);

/* The owner of an address in one layer, or 0. */
uint32_t glh_objects_owner_in(int layer, uint64_t address);
