/* Any bytes as a recording: through the reader, the names, the analysis, JSON and packing. */
#include "report/read/repack.h"
#include "report/views/json/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void analyse(const glh_recording *recording, const struct glh_run_window *window)
{
    g_autoptr(glh_profile) profile = glh_profile_of(recording, window, NULL);
    if (!profile)
        return;
    json_t *json = glh_json_profile(profile);
    g_assert(json_array_size(json_object_get(json, "objects")) == profile->objects->len);
    json_decref(json);
}

static void pack(GBytes *bytes, const glh_recording *recording)
{
    g_autoptr(glh_symbolizer) symbolizer = glh_symbolizer_new();
    g_autoptr(glh_symbols) symbols = glh_symbols_new(symbolizer, recording);
    g_autoptr(GBytes) names = glh_symbols_pack(symbols);
    g_autoptr(glh_cursor) cursor = glh_cursor_over("input", bytes, NULL);
    g_autoptr(GBytes) packed = glh_repack(cursor, NULL, names);
    g_autoptr(glh_recording) again = glh_recording_parse("packed", packed, NULL);
    g_assert(again && !again->truncated && again->samples->len == recording->samples->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    g_autoptr(glh_recording) recording = glh_recording_parse("input", bytes, NULL);
    if (!recording)
        return 0;
    /* The run ID means nothing in one file, so it chooses what is tried. */
    switch (recording->header.run_id % 4) {
    case 0:
        analyse(recording, &(struct glh_run_window){.to_ns = 50000000, .phase = "solve"});
        break;
    case 1:
        if (!recording->truncated)
            pack(bytes, recording);
        break;
    default:
        analyse(recording, NULL);
    }
    return 0;
}
