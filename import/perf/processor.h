/* What an importer must know of the processor's sampling hardware. Its folder defines these. */
#pragma once
#include "import/perf/header.h"

/* As uname gives it. */
extern const char glh_perf_architecture[];

/* The hardware that gave the file's memory samples. */
enum glh_source glh_perf_hardware_source(const struct glh_perf_header *header);

/* True if the event samples only stores, whatever the kernel says in their data source. */
bool glh_perf_samples_stores(const struct glh_perf_header *header,
                             const struct perf_event_attr *event);
