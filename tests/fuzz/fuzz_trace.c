/* Any bytes as a text trace. What is replayed must be a recording that opens and has a report. */
#include "import/trace/trace.h"
#include "report/views/json/json.h"
#include "tests/fuzz/input_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void ignore_progress(uint64_t lines)
{
    (void)lines;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct glh_geometry tiny = {
        {{128, 2, 64}, {256, 4, 64}, {1024, 16, 64}, {8192, 2, 4096}, {128, 2, 64}}};
    g_autoptr(GError) error = NULL;
    bool explain = size % 2;
    g_autoptr(glh_output) output = glh_output_new(1 << 20);
    if (!glh_replay_trace(input_file(data, size), &tiny, explain, ignore_progress, output,
                          &error)) {
        g_assert(error);
        return 0;
    }
    g_autoptr(GBytes) written = glh_output_finish(output);
    g_autoptr(glh_recording) recording = glh_recording_parse("replayed", written, &error);
    g_assert_no_error(error);
    g_autoptr(glh_profile) profile = glh_profile_of(recording, NULL, &error);
    g_assert_no_error(error);
    json_decref(glh_json_profile(profile));
    return 0;
}
