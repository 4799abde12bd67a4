/* Ranges of addresses that do not overlap, each with an owner. */
#pragma once
#include "sim/count/counts.h"
#include "sim/tool/host/core.h"

struct glh_guest_range {
    uint64_t start, bytes;
    uint32_t owner;
};

/* Addresses from `start` up to `end`. */
struct glh_guest_span {
    uint64_t start, end;
};

static inline void glh_span_narrow(struct glh_guest_span *span, uint64_t start, uint64_t end)
{
    span->start = start > span->start ? start : span->start;
    span->end = end < span->end ? end : span->end;
}

enum { GLH_SMALL_RANGE_BYTES = 4096 };

struct glh_guest_ranges {
    /* Set for ranges that come in millions and are removed whole. Small ones then take 8
     * bytes each. */
    bool has_small;
    uint64_t end_mask; /* a range is found up to the next multiple of this plus 1 */
    struct glh_counts pages;
    WordFM *tree;
};

/* Replaces a small range with the same start, and the parts of large ones that it covers. */
void glh_ranges_add(struct glh_guest_ranges *ranges, struct glh_guest_range range);

/* Removes the range that starts here, and returns its size or 0. */
uint64_t glh_ranges_remove(struct glh_guest_ranges *ranges, uint64_t start);

/* Removes these addresses from the large ranges. */
void glh_ranges_carve(struct glh_guest_ranges *ranges, struct glh_guest_span span);

/* Finds the range that holds an address. Either way, narrows `extent` to addresses that would get
 * the same answer. */
bool glh_ranges_find(const struct glh_guest_ranges *ranges, uint64_t address,
                     struct glh_guest_range *found, struct glh_guest_span *extent);

/* The owner of an address, or 0. */
static inline uint32_t glh_ranges_owner(const struct glh_guest_ranges *ranges, uint64_t address)
{
    struct glh_guest_range range;
    struct glh_guest_span extent = {0, UINT64_MAX};
    return glh_ranges_find(ranges, address, &range, &extent) ? range.owner : 0;
}

/* Whether a small range has ever started in this address's page, or a large one starts later in it.
 */
bool glh_ranges_are_near(const struct glh_guest_ranges *ranges, uint64_t address);
