/* Finds a function's entry (FDE) in a loaded module's unwind tables. Safe in a signal handler. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* .eh_frame_hdr, in the only encoding that linkers write. Offsets are from its start. */
struct glh_fde_index {
    uint8_t version, frame_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, fde;
    } table[];
};

/* The FDE of the last function that starts at or before `address`, or else of the first. Returns 0
 * if the index has another form, or does not end before `module_end`. */
static inline uintptr_t glh_find_fde(const struct glh_fde_index *index, uintptr_t module_end,
                                     uintptr_t address)
{
    enum { UNSIGNED_4 = 0x03, FROM_INDEX_SIGNED_4 = 0x3b };
    if (index->version != 1 || index->count_encoding != UNSIGNED_4 ||
        index->table_encoding != FROM_INDEX_SIGNED_4 || !index->count ||
        (uintptr_t)&index->table[index->count] > module_end)
        return 0;
    uint32_t low = 0, high = index->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)index + index->table[middle].function <= address)
            low = middle;
        else
            high = middle;
    }
    return (uintptr_t)index + index->table[low].fde;
}
