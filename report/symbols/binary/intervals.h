/* Arrays of records that each start with an address range. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/each.h"

struct glh_interval {
    uint64_t start, end;
};

static inline bool glh_interval_holds(struct glh_interval range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

static inline int glh_interval_order(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_interval *)left)->start,
                     ((const struct glh_interval *)right)->start);
}

/* How many records of a sorted array start at or before an address. */
static inline size_t glh_intervals_before(GArray *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->len, stride = g_array_get_element_size(ranges);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (((const struct glh_interval *)(void *)(ranges->data + middle * stride))->start <=
            address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The record of a sorted array that holds an address, or NULL. */
static inline void *glh_intervals_find(GArray *ranges, uint64_t address)
{
    size_t before = glh_intervals_before(ranges, address);
    if (!before)
        return NULL;
    struct glh_interval *range =
        (void *)(ranges->data + (before - 1) * g_array_get_element_size(ranges));
    return address < range->end ? range : NULL;
}
