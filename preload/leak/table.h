#pragma once
#include "preload/leak/graph.h"

/* Writes the blocks' totals to the recording, the lost first. False if some did not fit.
 * `has_leaks` says whether any block is other than reachable. */
bool glh_leak_table_write(const struct glh_heap_graph *graph, bool *has_leaks);
