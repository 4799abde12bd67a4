/* A search tree of ranges that do not overlap. Its size follows how many there are, not where they
 * lie. It takes no lock, so a signal handler or a forked child always finds it whole. */
#pragma once
#include "preload/core/live_block.h"

struct glh_tree {
    uint64_t root; /* a count of changes, and a node's number */
};

/* Replaces a range with the same start. False if there is no memory. */
bool glh_tree_add(struct glh_tree *tree, struct glh_live_block block);

/* Removes and returns the range that begins at `start`. Of two threads, one gets it. */
struct glh_live_block glh_tree_take(struct glh_tree *tree, uintptr_t start);

/* The first range that ends after the address. */
struct glh_live_block glh_tree_next(const struct glh_tree *tree, uintptr_t address);
