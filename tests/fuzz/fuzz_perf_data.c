/* libFuzzer target: any bytes as a perf.data. What is imported must be a recording that opens. */
#include "import/perf/perf.h"
#include "report/read/recording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    g_autoptr(GBytes) input = g_bytes_new_static(data, bytes);
    g_autoptr(glh_output) output = glh_output_new(1 << 20);
    g_autoptr(GError) error = NULL;
    struct glh_perf_summary summary;
    if (!glh_perf_import(input, INT64_MAX, output, &summary, &error)) {
        g_assert(error);
        return 0;
    }
    g_autoptr(GBytes) written = glh_output_finish(output);
    g_autoptr(glh_recording) recording = glh_recording_parse("imported", written, &error);
    g_assert(recording && !error);
    return 0;
}
