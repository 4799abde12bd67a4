/* Any bytes as a packed recording's names. They are compressed in a file, where a mutation would
 * seldom get past the decompression. */
#include <zstd.h>

#include "report/views/json/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static glh_recording *recording;
    if (!recording)
        recording = glh_recording_open("tests/recordings/v1-packed.glh", NULL);
    size_t room = ZSTD_compressBound(size);
    void *packed = g_malloc(room);
    g_bytes_unref(recording->names);
    recording->names = g_bytes_new_take(packed, ZSTD_compress(packed, room, data, size, 1));
    g_autoptr(glh_profile) profile = glh_profile_of(recording, NULL, NULL);
    g_assert(profile->total.samples == recording->samples->len);
    json_decref(glh_json_profile(profile));
    return 0;
}
