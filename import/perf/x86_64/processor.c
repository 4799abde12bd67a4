#include "import/perf/processor.h"

const char glh_perf_architecture[] = "x86_64";

/* On AMD, even `cycles:p` is served by IBS. */
enum glh_source glh_perf_hardware_source(const struct glh_perf_header *header)
{
    const char *processor = header->processor ?: "";
    return strstr(processor, "AMD") || strstr(processor, "Hygon") ? GLH_SOURCE_IBS
                                                                  : GLH_SOURCE_PEBS;
}

/* Most kernels label the store samples of Intel's E-cores as loads. */
bool glh_perf_samples_stores(const struct glh_perf_header *header,
                             const struct perf_event_attr *event)
{
    enum { E_CORE_STORES = 0x6d0 };
    return event->type >= PERF_TYPE_RAW && (uint16_t)event->config == E_CORE_STORES &&
           glh_perf_hardware_source(header) == GLH_SOURCE_PEBS;
}
