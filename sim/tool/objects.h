/* Which object each address belongs to. */
#pragma once
#include "sim/count/rows.h"
#include "sim/tool/host/ranges.h"

/* The tool's own layers, after those of the library. Their owners are modules' numbers, and for
 * stacks threads' numbers. */
enum { GLH_LAYER_TLS = GLH_LAYER_COUNT, GLH_LAYER_MODULE, GLH_LAYER_STACK, GLH_ALL_LAYERS };

struct glh_object_at {
    glh_object_id object_id;
    uint32_t token;               /* a shorter id, as distinct; never 0 */
    bool is_stable;               /* no small heap block can come or go within `extent` */
    struct glh_guest_span extent; /* the addresses round this one that are in the same object */
    struct glh_guest_range range; /* that holds it; for a global, `start` is the module's bias */
};

/* Told of addresses that change their object. */
typedef void glh_change_observer(struct glh_guest_span span, bool ends_stable_spans);
void glh_objects_observe(glh_change_observer *changed);

void glh_objects_add(int layer, struct glh_guest_range range);

/* Removes the range that starts here; of a mapping, just `bytes`. */
void glh_objects_remove(int layer, uint64_t start, uint64_t bytes);

struct glh_object_at glh_object_at(uint64_t address);

/* The owner of an address in one layer, or 0. */
uint32_t glh_objects_owner_in(int layer, uint64_t address);
