#include "sampler/code.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#include "sampler/memory.h"

enum { REACH = 2048 };

/* .eh_frame_hdr, in the only encoding that linkers write. Offsets are from its start. */
struct function_index {
    uint8_t version, frame_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, description;
    } table[];
};

/* The start of an FDE, as compilers write it for all but the large code model. */
struct description {
    uint32_t bytes, common;
    int32_t function; /* from this member */
    uint32_t function_bytes;
};

enum { UNSIGNED_4 = 0x03, FROM_INDEX_SIGNED_4 = 0x3b };

static bool is_searchable(const struct function_index *index)
{
    return glh_is_readable((uint64_t)index, sizeof *index) && index->version == 1 &&
           index->count_encoding == UNSIGNED_4 && index->table_encoding == FROM_INDEX_SIGNED_4 &&
           index->count > 0;
}

/* The last entry that starts at or before `address`, or the first. */
static uint32_t search(const struct function_index *index, uint64_t address)
{
    uint32_t low = 0, high = index->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if ((uint64_t)index + index->table[middle].function <= address)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void narrow_to_function(struct glh_code *code, const struct dl_find_object *module,
                               uint64_t address)
{
    const struct function_index *index = module->dlfo_eh_frame;
    if (!is_searchable(index) || (void *)&index->table[index->count] > module->dlfo_map_end)
        return;
    uint32_t entry = search(index, address);
    uint64_t start = (uint64_t)index + index->table[entry].function;
    uint64_t described_at = (uint64_t)index + index->table[entry].description;
    struct description description;
    if (!glh_is_readable(described_at, sizeof description))
        return;
    memcpy(&description, (const void *)described_at, sizeof description);
    if (described_at + offsetof(struct description, function) + description.function != start ||
        address - start >= description.function_bytes)
        return;
    code->starts_function = start >= code->start;
    code->start = MAX(code->start, start);
    code->end = MIN(code->end, start + description.function_bytes);
}

struct glh_code glh_code_around(uint64_t address)
{
    uint64_t page = glh_page_down(address), page_end = page + glh_page_bytes();
    if (!glh_is_readable(page, 1))
        return (struct glh_code){0};
    struct dl_find_object module;
    /* A compiler at run time may be unmapping the neighbouring pages at this moment. */
    if (_dl_find_object((void *)address, &module) != 0)
        return (struct glh_code){page, page_end};

    struct glh_code code = {.start = MAX(address - REACH, (uint64_t)module.dlfo_map_start),
                            .end = MIN(address + REACH, (uint64_t)module.dlfo_map_end),
                            .in_module = true};
    narrow_to_function(&code, &module, address);
    if (code.start < page && !glh_is_readable(code.start, 1)) {
        code.start = page;
        code.starts_function = false;
    }
    if (code.end > page_end && !glh_is_readable(page_end, 1))
        code.end = page_end;
    return code;
}
