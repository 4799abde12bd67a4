/* The container of a perf.data: file or pipe mode, compressed or not. */
#pragma once
#include "import/perf/header.h"
#include "import/perf/order.h"

/* Fills `header`, and visits the kernel's records in the order of time. A sample is visited only if
 * it decodes. Fails, with the cause, at the first damage. */
bool glh_perf_read(GBytes *perf_data, struct glh_perf_header *header, glh_perf_visitor *visit,
                   void *context, GError **error);
