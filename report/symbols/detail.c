#include "report/symbols/detail.h"

#include "report/symbols/dwarf/debug.h"

static uint64_t detail_of_files(glh_binary *binary, bool counts_parts)
{
    if (binary->state == GLH_UNOPENED)
        return 0;
    const struct glh_image *image = &binary->image;
    struct glh_debug *debug = glh_binary_debug(binary);
    uint64_t detail = GLH_WAS_SOUGHT | (binary->state == GLH_OPENED ? GLH_HAS_CODE : 0) |
                      (binary->state == GLH_REBUILT ? GLH_WAS_REBUILT : 0);
    if (debug || (glh_is_runtime(binary) && image->debug_file.elf))
        detail |= GLH_HAS_DEBUG_DATA;
    if (debug && (counts_parts || g_hash_table_size(debug->parts.missing)))
        detail += GLH_MISSING_PART * glh_debug_count_missing(debug);
    return detail;
}

uint64_t glh_symbols_detail(glh_symbols *symbols, glh_binary *binary)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(symbols->packed_details, binary))
               ?: detail_of_files(binary, false);
}

static bool files_have_more(glh_binary *binary, uint64_t packed)
{
    enum { WHOLE = GLH_HAS_CODE | GLH_HAS_DEBUG_DATA };
    if (!packed || packed == (GLH_WAS_SOUGHT | WHOLE))
        return false;
    glh_binary_image(binary);
    uint64_t here = detail_of_files(binary, packed >= GLH_MISSING_PART);
    if (packed & ~here & WHOLE)
        return false;
    return here & ~packed & WHOLE || here / GLH_MISSING_PART < packed / GLH_MISSING_PART;
}

void glh_symbols_offer_packed(glh_symbols *symbols, glh_binary *binary, uint64_t detail)
{
    if (files_have_more(binary, detail))
        g_hash_table_add(symbols->reread, (char *)binary->path);
    else
        g_hash_table_insert(symbols->packed_details, binary, GSIZE_TO_POINTER(detail));
}
