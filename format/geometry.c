#include "format/geometry.h"

#include "format/settings.h"

enum { MAX_FIRST_LEVEL_LINES = 1 << 20, MAX_LINES = 1 << 26 };

const char *const glh_cache_names[GLH_CACHE_COUNT] = {"l1", "l2", "l3", "tlb", "i1"};

/* Reads a number up to `end`, which is a comma or the terminator, and steps past it. */
static bool take_number(const char **text, char end, enum glh_value_kind kind, uint64_t *value)
{
    size_t length = 0;
    while ((*text)[length] && (*text)[length] != ',')
        length++;
    if ((*text)[length] != end)
        return false;
    char chars[64];
    struct glh_text number = GLH_TEXT(chars);
    glh_text_add_part(&number, *text, length);
    *text += length + 1;
    return !number.cut && glh_value_parse(kind, chars, value);
}

static bool is_power_of_two_in(uint64_t value, uint64_t least, uint64_t most)
{
    return value >= least && value <= most && !(value & (value - 1));
}

static const char *tlb_fault(uint64_t entries, struct glh_shape shape)
{
    if (!is_power_of_two_in(shape.line_bytes, 256, 1 << 30))
        return "the page must be a power of two from 256 bytes to 1G";
    if (entries > MAX_FIRST_LEVEL_LINES)
        return "a TLB may have at most 1048576 entries";
    return entries && entries % shape.ways == 0 ? NULL
                                                : "the entries must be a multiple of the ways";
}

static const char *cache_fault(enum glh_cache_name cache, struct glh_shape shape)
{
    if (!is_power_of_two_in(shape.line_bytes, 4, 4096))
        return "the line must be a power of two from 4 to 4096 bytes";
    if (!shape.bytes || shape.bytes % (shape.ways * shape.line_bytes))
        return "the size must be a multiple of the ways times the line";
    if ((cache == GLH_CACHE_L2 || cache == GLH_CACHE_L3) && shape.ways <= GLH_MANY_WAYS)
        return glh_shape_lines(shape) > MAX_LINES ? "it may have at most 67108864 lines" : NULL;
    return glh_shape_lines(shape) > MAX_FIRST_LEVEL_LINES
               ? "an L1, or a cache of over 32 ways, may have at most 1048576 lines"
               : NULL;
}

const char *glh_shape_parse(enum glh_cache_name cache, const char *text, struct glh_shape *shape)
{
    bool is_tlb = cache == GLH_CACHE_TLB;
    uint64_t size;
    if (!take_number(&text, ',', GLH_VALUE_SIZE, &size) ||
        !take_number(&text, ',', GLH_VALUE_COUNT, &shape->ways) ||
        !take_number(&text, '\0', GLH_VALUE_SIZE, &shape->line_bytes))
        return is_tlb ? "expected ENTRIES,WAYS,PAGE, such as 1536,12,4K"
                      : "expected SIZE,WAYS,LINE, such as 32K,8,64";
    if (shape->ways < 1 || shape->ways > GLH_MAX_WAYS)
        return "the ways must be from 1 to 4096";
    shape->bytes = is_tlb ? size * shape->line_bytes : size;
    return is_tlb ? tlb_fault(size, *shape) : cache_fault(cache, *shape);
}

const char *glh_geometry_fault(const struct glh_geometry *geometry)
{
    const struct glh_shape *caches = geometry->caches;
    for (int level = GLH_CACHE_L2; level <= GLH_CACHE_L3; level++) {
        if (caches[level].bytes < caches[level - 1].bytes)
            return "each level must be at least as large as the one before it";
        if (caches[level].line_bytes < caches[level - 1].line_bytes)
            return "each level's line must be at least as long as that of the one before it";
    }
    if (caches[GLH_CACHE_TLB].line_bytes < caches[GLH_CACHE_L1].line_bytes)
        return "a page must be at least as long as a line of L1";
    return NULL;
}

static void add_size(struct glh_text *text, uint64_t bytes)
{
    static const char *const units[] = {"", "K", "M", "G"};
    size_t unit = 0;
    for (; unit < 3 && bytes && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    glh_text_add_number(text, bytes);
    glh_text_add(text, units[unit]);
}

void glh_text_add_shape(struct glh_text *text, enum glh_cache_name cache, struct glh_shape shape)
{
    if (cache == GLH_CACHE_TLB)
        glh_text_add_number(text, glh_shape_lines(shape));
    else
        add_size(text, shape.bytes);
    glh_text_add(text, ",");
    glh_text_add_number(text, shape.ways);
    glh_text_add(text, ",");
    add_size(text, shape.line_bytes);
}

void glh_text_add_geometry(struct glh_text *text, const struct glh_geometry *geometry)
{
    for (enum glh_cache_name cache = 0; cache <= GLH_CACHE_TLB; cache++) {
        glh_text_add(text, cache ? " " : "");
        glh_text_add_shape(text, cache, geometry->caches[cache]);
    }
}
