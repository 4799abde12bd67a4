/* What blocks are tagged with. */
#pragma once
#include "preload/core/ranges.h"
#include "preload/heap/names.h"
#include "preload/unwind/frames.h"

/* Tags the mappings that the allocator makes for itself. */
enum { GLH_ALLOCATORS_OWN = (1 << GLH_OWNER_BITS) - 1 };

struct glh_known_owner {
    struct glh_link link;
    struct glh_node *stack;
    struct glh_name *name;
    const struct glh_path *path;
    struct glh_tally *shared_tally;
    /* Scratch space of heap.c. */
    struct glh_known_owner *next_in_snapshot;
    int64_t snapshot_bytes;
    bool is_in_snapshot;

    uint32_t id;
    /* A forked child makes new owners, which is how it tells inherited blocks from its own. */
    uint32_t made_in, written_in;
    uint8_t origin;
    uint8_t walks; /* how often its stack was walked frame by frame */
    bool has_tally;
    bool maps_files;
};

void glh_owners_start(void);

/* Finds or makes the owner. If the table is full, the stack is cut short, if need be to nothing.
 * NULL if there is no room even for that. */
struct glh_known_owner *glh_owner_for(struct glh_node *stack, struct glh_name *name,
                                      enum glh_origin origin);

/* NULL for an id that no owner has. */
struct glh_known_owner *glh_owner_with_id(uint32_t id);
uint32_t glh_last_owner_id(void);

/* Makes sure that this process's recording has the owner, which may be inherited. */
bool glh_owner_write(struct glh_known_owner *owner);

static inline bool glh_is_heap_origin(enum glh_origin origin)
{
    return origin <= GLH_FROM_REALLOC;
}
