/* Removes lines from the caches, as a trace may ask. */
#pragma once
#include "sim/model/hierarchy.h"

/* The bytes from `first` to `last`, both included. The TLB keeps its entries. */
void glh_hierarchy_invalidate(struct glh_hierarchy *hierarchy, uint64_t first, uint64_t last);
