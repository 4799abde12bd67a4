#include "preload/core/ranges.h"

struct entry {
    uintptr_t start;
    uint64_t bytes_and_context; /* stored last and cleared first */
};

/* A tier holds the ranges from its own granule up to the next one's. */
static const uint8_t shifts[GLH_TIERS + 1] = {0,  3,  6,  9,  15,
                                              21, 27, 33, 39, 64 - GLH_CONTEXT_BITS};
static const uintptr_t address_end = 1ULL << GLH_ADDRESS_BITS;

static struct glh_live_block block_of(uintptr_t start, uint64_t bytes_and_context)
{
    return (struct glh_live_block){start, bytes_and_context >> GLH_CONTEXT_BITS,
                                   bytes_and_context % (1 << GLH_CONTEXT_BITS)};
}

bool glh_ranges_add(struct glh_ranges *ranges, struct glh_live_block block)
{
    if (!block.bytes || block.bytes >> shifts[GLH_TIERS] || block.start >= address_end)
        return false;
    unsigned tier = 0;
    while (block.bytes >> shifts[tier + 1])
        tier++;
    uint64_t index = block.start >> shifts[tier];
    struct entry *entry = glh_sparse_find(&ranges->tiers[tier], index, sizeof *entry);
    if (!entry)
        entry = glh_sparse_make(&ranges->tiers[tier], shifts[tier], index, sizeof *entry);
    if (!entry)
        return false;
    GLH_STORE(entry->start, block.start);
    GLH_STORE(entry->bytes_and_context, block.bytes << GLH_CONTEXT_BITS | block.context);
    return true;
}

struct glh_live_block glh_ranges_take(struct glh_ranges *ranges, uintptr_t start)
{
    for (unsigned tier = 0; tier < GLH_TIERS && start < address_end; tier++) {
        struct entry *entry =
            glh_sparse_find(&ranges->tiers[tier], start >> shifts[tier], sizeof *entry);
        if (entry && GLH_LOAD(entry->bytes_and_context) && GLH_LOAD(entry->start) == start)
            return block_of(start, GLH_SWAP(entry->bytes_and_context, 0));
    }
    return (struct glh_live_block){0};
}

static bool visit_tier(const struct glh_sparse *entries, unsigned tier, uintptr_t start,
                       uintptr_t end, glh_block_visitor *visit, void *context)
{
    uint64_t longest = 1ULL << shifts[tier + 1], last = (end - 1) >> shifts[tier];
    uint64_t index = (start - GLH_MIN(start, longest)) >> shifts[tier];
    while (index <= last) {
        const struct entry *entry = glh_sparse_find(entries, index, sizeof *entry);
        uint64_t leaf_last = GLH_MIN(last, index | (GLH_LEAF_ENTRIES - 1));
        for (; entry && index <= leaf_last; index++, entry++) {
            uint64_t bytes_and_context = GLH_LOAD(entry->bytes_and_context);
            struct glh_live_block block = block_of(GLH_LOAD(entry->start), bytes_and_context);
            if (block.context && block.start < end && block.start + block.bytes > start &&
                !visit(block, context))
                return false;
        }
        index = glh_sparse_next_leaf(entries, leaf_last);
    }
    return true;
}

bool glh_ranges_visit(const struct glh_ranges *ranges, uintptr_t start, uintptr_t end,
                      glh_block_visitor *visit, void *context)
{
    end = GLH_MIN(end, address_end);
    for (unsigned tier = 0; tier < GLH_TIERS && start < end; tier++)
        if (GLH_LOAD(ranges->tiers[tier].branches) &&
            !visit_tier(&ranges->tiers[tier], tier, start, end, visit, context))
            return false;
    return true;
}

static bool keep_first(struct glh_live_block block, void *found)
{
    *(struct glh_live_block *)found = block;
    return false;
}

struct glh_live_block glh_ranges_find(const struct glh_ranges *ranges, uintptr_t start,
                                      uintptr_t end)
{
    struct glh_live_block found = {0};
    glh_ranges_visit(ranges, start, end, keep_first, &found);
    return found;
}
