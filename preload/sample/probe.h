/* Tells cache from DRAM without a PMU, by timing a load from a line that was sampled a while ago.
 */
#pragma once
#include "preload/core/thread_tables.h"

/* Sets the residency and latency of a resolved timer sample, if its object has an old address. */
void glh_probe(struct glh_probe_history *history, struct glh_sample *sample);
