/* Reads a stack from the allocator outwards, only as far as the block is handed on. */
#pragma once
#include "report/symbols/naming/allocation.h"
#include "report/symbols/naming/summary.h"

/* How many places call the function that makes the call at an index of the stack. */
typedef size_t glh_caller_counter(size_t index, void *data);

/* The calls that decide a stack's route, with tail calls restored. */
struct glh_block_walk {
    const struct glh_summary *summaries[GLH_MAX_DEPTH];
    size_t count;
    size_t calls_read; /* of the stack: no later one matters */
    bool is_open;      /* the block is still on its way at the end */
};

/* `count_callers` may be NULL. */
void glh_walk_stack(const struct glh_binary_address *calls, size_t count,
                    glh_caller_counter *count_callers, void *data, struct glh_block_walk *walk);
