#include "sim/tool/host/ranges.h"

enum {
    PAGE_BYTES = GLH_SMALL_RANGE_BYTES,
    SECTOR_BYTES = 128,
    SECTORS = PAGE_BYTES / SECTOR_BYTES
};

/* The small ranges that start in a page, by offset. */
struct page {
    struct small {
        uint16_t offset, bytes;
        uint32_t owner;
    } * ranges;
    uint32_t count, capacity;
    uint16_t before[SECTORS]; /* how many start before each sector */
};

static struct page *page_at(const struct glh_guest_ranges *ranges, uint64_t address)
{
    return glh_counts_find(&ranges->pages, (struct glh_row_key){address / PAGE_BYTES});
}

/* How many of a page's ranges start at or before an offset. */
static uint32_t count_up_to(const struct page *page, uint64_t offset)
{
    if (!page)
        return 0;
    uint32_t count = page->before[offset / SECTOR_BYTES];
    while (count < page->count && page->ranges[count].offset <= offset)
        count++;
    return count;
}

static void recount_after(struct page *page, uint16_t offset, int16_t change)
{
    for (int16_t sector = 0; sector < (int16_t)SECTORS; sector++)
        page->before[sector] += sector > (int16_t)(offset / SECTOR_BYTES) ? change : 0;
}

static void add_small(struct glh_guest_ranges *ranges, struct glh_guest_range range)
{
    ranges->pages.words = sizeof(struct page) / sizeof(uint64_t);
    struct page *page =
        glh_counts_at(&ranges->pages, (struct glh_row_key){range.start / PAGE_BYTES});
    struct small small = {range.start % PAGE_BYTES, (uint16_t)range.bytes, range.owner};
    uint32_t at = count_up_to(page, small.offset);
    if (at && page->ranges[at - 1].offset == small.offset) {
        page->ranges[at - 1] = small;
        return;
    }
    page->ranges = glh_reserve(page->ranges, &page->capacity, page->count + 1, sizeof small);
    for (uint32_t i = page->count++; i > at; i--)
        page->ranges[i] = page->ranges[i - 1];
    page->ranges[at] = small;
    recount_after(page, small.offset, 1);
}

static uint64_t remove_small(struct glh_guest_ranges *ranges, uint64_t start)
{
    struct page *page = page_at(ranges, start);
    uint32_t at = count_up_to(page, start % PAGE_BYTES);
    if (!at || page->ranges[at - 1].offset != start % PAGE_BYTES)
        return 0;
    uint64_t bytes = page->ranges[at - 1].bytes;
    for (; at < page->count; at++)
        page->ranges[at - 1] = page->ranges[at];
    page->count--;
    recount_after(page, start % PAGE_BYTES, -1);
    return bytes;
}

/* The tree's keys are even, so that an odd one can ask for the neighbours of any address. */
static void find_neighbours(const struct glh_guest_ranges *ranges, uint64_t address,
                            struct glh_guest_range **at_or_before, struct glh_guest_range **after)
{
    UWord lower = 0, upper = 0;
    if (ranges->tree)
        VG_(findBoundsFM)(ranges->tree, NULL, &lower, NULL, &upper, 0, 0, ~0UL, 0, address * 2 + 1);
    *at_or_before = (struct glh_guest_range *)lower;
    *after = (struct glh_guest_range *)upper;
}

static void add_large(struct glh_guest_ranges *ranges, struct glh_guest_range range)
{
    if (!ranges->tree)
        ranges->tree = VG_(newFM)(VG_(malloc), GLH_COST_CENTRE, VG_(free), NULL);
    struct glh_guest_range *copy = VG_(malloc)(GLH_COST_CENTRE, sizeof *copy);
    *copy = range;
    VG_(addToFM)(ranges->tree, range.start * 2, (UWord)copy);
}

static uint64_t remove_large(struct glh_guest_ranges *ranges, uint64_t start)
{
    UWord range;
    if (!ranges->tree || !VG_(delFromFM)(ranges->tree, NULL, &range, start * 2))
        return 0;
    uint64_t bytes = ((struct glh_guest_range *)range)->bytes;
    VG_(free)((void *)range);
    return bytes;
}

void glh_ranges_carve(struct glh_guest_ranges *ranges, struct glh_guest_span span)
{
    while (span.start < span.end) {
        struct glh_guest_range *last, *after;
        find_neighbours(ranges, span.end - 1, &last, &after);
        if (!last || last->start + last->bytes <= span.start)
            return;
        uint64_t end = last->start + last->bytes;
        if (end > span.end)
            add_large(ranges, (struct glh_guest_range){span.end, end - span.end, last->owner});
        if (last->start < span.start)
            last->bytes = span.start - last->start;
        else
            remove_large(ranges, last->start);
    }
}

void glh_ranges_add(struct glh_guest_ranges *ranges, struct glh_guest_range range)
{
    if (ranges->has_small && range.bytes < PAGE_BYTES) {
        add_small(ranges, range);
    } else {
        glh_ranges_carve(ranges, (struct glh_guest_span){range.start, range.start + range.bytes});
        add_large(ranges, range);
    }
}

uint64_t glh_ranges_remove(struct glh_guest_ranges *ranges, uint64_t start)
{
    uint64_t bytes = remove_small(ranges, start);
    return bytes ? bytes : remove_large(ranges, start);
}

/* Takes a range that starts at or before the address, and keeps `extent` inside it or after it. */
static bool holds(const struct glh_guest_ranges *ranges, struct glh_guest_range range,
                  uint64_t address, struct glh_guest_span *extent)
{
    uint64_t end = (range.start + range.bytes + ranges->end_mask) & ~ranges->end_mask;
    if (address < end)
        glh_span_narrow(extent, range.start, end);
    else
        glh_span_narrow(extent, end, UINT64_MAX);
    return address < end;
}

static bool find_small(const struct glh_guest_ranges *ranges, uint64_t address,
                       struct glh_guest_range *found, struct glh_guest_span *extent)
{
    uint64_t base = address - address % PAGE_BYTES;
    const struct page *page = page_at(ranges, base);
    uint32_t at = count_up_to(page, address - base);
    uint64_t next = base + (page && at < page->count ? page->ranges[at].offset : PAGE_BYTES);
    if (!at) {
        base -= PAGE_BYTES;
        page = page_at(ranges, base);
        at = page ? page->count : 0;
    }
    if (page && at) {
        struct small small = page->ranges[at - 1];
        *found = (struct glh_guest_range){base + small.offset, small.bytes, small.owner};
        if (holds(ranges, *found, address, extent))
            return true;
    }
    glh_span_narrow(extent, address - address % PAGE_BYTES, next);
    return false;
}

bool glh_ranges_find(const struct glh_guest_ranges *ranges, uint64_t address,
                     struct glh_guest_range *found, struct glh_guest_span *extent)
{
    struct glh_guest_span between_small = *extent;
    if (ranges->pages.count && find_small(ranges, address, found, &between_small)) {
        *extent = between_small;
        return true;
    }
    struct glh_guest_range *before, *after;
    find_neighbours(ranges, address, &before, &after);
    if (before && holds(ranges, *before, address, extent)) {
        *found = *before;
        return true;
    }
    glh_span_narrow(extent, between_small.start, between_small.end);
    glh_span_narrow(extent, 0, after ? after->start : UINT64_MAX);
    return false;
}

bool glh_ranges_are_near(const struct glh_guest_ranges *ranges, uint64_t address)
{
    struct glh_guest_range *before, *after;
    find_neighbours(ranges, address, &before, &after);
    return page_at(ranges, address) || (after && after->start / PAGE_BYTES == address / PAGE_BYTES);
}
