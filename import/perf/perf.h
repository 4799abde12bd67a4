/* Turns what `perf mem record` and `perf c2c record` write into a recording. */
#pragma once
#include "import/output.h"

struct glh_perf_summary {
    enum glh_source source;
    uint64_t samples;
    uint64_t other_samples;    /* of no memory access, and so left out */
    uint64_t kernel_samples;   /* among `samples`: with a kernel address, or none */
    unsigned missing_binaries; /* that samples fall in, and that are absent or have changed */
};

/* `written_ns` is when the data were recorded, since 1970: a binary that has no build ID in them
 * and is newer is not trusted. Fails, with the cause, if they are damaged or of no memory access.
 */
bool glh_perf_import(GBytes *perf_data, int64_t written_ns, glh_output *output,
                     struct glh_perf_summary *summary, GError **error);
