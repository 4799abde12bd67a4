/* Allocation contexts, which blocks are tagged with: a stack, a name, or both. The recording has
 * each as a struct glh_owner. */
#pragma once
#include "preload/core/ranges.h"
#include "preload/core/state.h"
#include "preload/heap/names.h"
#include "preload/unwind/frames.h"

/* Tags the mappings that the allocator makes for itself. */
enum { GLH_ALLOCATORS_OWN = (1 << GLH_CONTEXT_BITS) - 1 };

struct glh_context {
    uint64_t signature;
    uint32_t id, next; /* in the list of glh_stack_contexts */
    /* A forked child makes new contexts, which is how it tells inherited blocks from its own. */
    uint32_t made_in, written_in;
    uint32_t checked_at; /* glh_module_unloads when all its code was last seen to be loaded */
    uint8_t origin;
    bool was_walked;
    bool has_counters;
    bool maps_files;
    uint32_t stack;
    uint32_t next_in_snapshot; /* this and the next are scratch space of heap.c */
    int64_t snapshot_bytes;
    struct glh_name *name;
    struct glh_owner_counters *shared_counters;
};

void glh_contexts_start(void);

/* Finds or makes the context. If the table is full, the stack is cut short, if need be to nothing.
 * NULL if there is no room even for that. */
struct glh_context *glh_context_for(uint32_t stack, struct glh_name *name, enum glh_origin origin);

/* NULL for an id that no context has. */
struct glh_context *glh_context_with_id(uint32_t id);
uint32_t glh_last_context_id(void);

/* Makes sure that this process's recording has the context, which may be inherited. */
bool glh_context_write(struct glh_context *context);

/* Tells the simulator of a new block. */
GLH_RARE void glh_announce_block(struct glh_live_block block, enum glh_layer layer);

/* 0 for NULL. */
static inline uint32_t glh_context_id(const struct glh_context *context)
{
    return context ? context->id : 0;
}

static inline bool glh_is_heap_origin(enum glh_origin origin)
{
    return origin <= GLH_FROM_REALLOC;
}
