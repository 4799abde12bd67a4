/* This machine's latencies, for the timing model. */
#pragma once
#include "format/geometry.h"
#include "format/latencies.h"

/* Measures them the first time, in about a second, and keeps them in the user's cache folder.
 * `caches` are the machine's own. */
union glh_latency_list glh_machine_latencies(const struct glh_geometry *caches);
