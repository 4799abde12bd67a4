/* A map of ranges that do not overlap, of any size and alignment, with no lock.
 *
 * A range is filed once, by its start, in the tier whose granule is just below its size; so no two
 * share an entry, and adding or removing one takes constant time. Finding the range that holds an
 * address looks back at most 64 entries a tier. Ranges of 2 MiB or more go in a tree. */
#pragma once
#include "preload/core/sparse.h"
#include "preload/core/tree.h"

enum { GLH_TIERS = 6 };

struct glh_ranges {
    struct glh_sparse tiers[GLH_TIERS];
    struct glh_tree tree;
    bool is_scattered; /* then all go in the tree: a tier takes a page for each lone range */
};

/* Returns false to stop. */
typedef bool glh_block_visitor(struct glh_live_block block, void *context);

/* False if there is no memory for it, or if it is empty or past the address space. */
bool glh_ranges_add(struct glh_ranges *ranges, struct glh_live_block block);

/* Removes and returns the range that begins at `start`. Of two threads, one gets it. */
struct glh_live_block glh_ranges_take(struct glh_ranges *ranges, uintptr_t start);

/* Visits the ranges that overlap [start, end). The visitor may add and take ranges. */
bool glh_ranges_visit(const struct glh_ranges *ranges, uintptr_t start, uintptr_t end,
                      glh_block_visitor *visit, void *context);

/* Any range that overlaps [start, end). */
struct glh_live_block glh_ranges_find(const struct glh_ranges *ranges, uintptr_t start,
                                      uintptr_t end);
