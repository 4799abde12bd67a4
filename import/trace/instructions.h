/* Labels the instructions of a trace that has no functions. Each label costs a report some
 * kilobytes, so only the costliest have their own, and the rest share one for each page of code. */
#pragma once
#include "import/trace/names.h"
#include "sim/count/simulator.h"

/* Adds the simulator's data accesses to `costs`, whose rows are one word. Call it before each
 * flush. */
void glh_trace_weigh_instructions(const struct glh_simulator *simulator, struct glh_counts *costs);

/* Call it once, before the last flush. */
void glh_trace_label_instructions(const struct glh_simulator *simulator, struct glh_counts *costs,
                                  glh_trace_names *names);
