/* The memory outside heap blocks in which the program can keep a pointer. */
#pragma once
#include "preload/leak/graph.h"

/* Finds the reachable and the possibly lost blocks. The threads are held, or `is_still` is false.
 */
void glh_mark_from_roots(struct glh_heap_graph *graph, bool is_still);
