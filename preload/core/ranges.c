#include "preload/core/ranges.h"

/* A tier holds the ranges from its own granule up to the next one's. */
static const uint8_t shifts[GLH_TIERS + 1] = {0, 3, 6, 9, 11, 16, 21};
static const uintptr_t address_end = 1ULL << GLH_ADDRESS_BITS;

/* An entry is a start within its granule, a size and a context. */
enum { FIELD_BITS = 21, FIELD = 1 << FIELD_BITS };
_Static_assert((int)GLH_CONTEXT_BITS <= FIELD_BITS, "an entry holds a context");

static struct glh_live_block block_of(uint64_t entry, uint64_t index, unsigned tier)
{
    return (struct glh_live_block){(index << shifts[tier]) + (entry >> 2 * FIELD_BITS),
                                   (entry >> FIELD_BITS) % FIELD, entry % FIELD};
}

bool glh_ranges_add(struct glh_ranges *ranges, struct glh_live_block block)
{
    if (!block.bytes || block.start >= address_end)
        return false;
    if (ranges->is_scattered || block.bytes >> shifts[GLH_TIERS])
        return glh_tree_add(&ranges->tree, block);
    unsigned tier = GLH_TIERS - 1;
    while (!(block.bytes >> shifts[tier]))
        tier--;
    uint64_t index = block.start >> shifts[tier], within = block.start - (index << shifts[tier]);
    uint64_t *entry = glh_sparse_find(&ranges->tiers[tier], index, sizeof *entry);
    if (!entry)
        entry = glh_sparse_make(&ranges->tiers[tier], shifts[tier], index, sizeof *entry);
    if (entry)
        GLH_STORE(*entry, (within << FIELD_BITS | block.bytes) << FIELD_BITS | block.context);
    return entry;
}

struct glh_live_block glh_ranges_take(struct glh_ranges *ranges, uintptr_t start)
{
    if (start >= address_end)
        return (struct glh_live_block){0};
#pragma GCC unroll 6
    for (unsigned tier = 0; tier < GLH_TIERS; tier++) {
        uint64_t index = start >> shifts[tier];
        uint64_t *entry = glh_sparse_find(&ranges->tiers[tier], index, sizeof *entry);
        uint64_t found = entry ? GLH_LOAD(*entry) : 0;
        if (found && block_of(found, index, tier).start == start)
            return block_of(GLH_SWAP(*entry, 0), index, tier);
    }
    return glh_tree_take(&ranges->tree, start);
}

static bool visit_tier(const struct glh_sparse *entries, unsigned tier, uintptr_t start,
                       uintptr_t end, glh_block_visitor *visit, void *context)
{
    uint64_t longest = 1ULL << shifts[tier + 1], last = (end - 1) >> shifts[tier];
    uint64_t index = (start - GLH_MIN(start, longest)) >> shifts[tier];
    while (index <= last) {
        const uint64_t *entry = glh_sparse_find(entries, index, sizeof *entry);
        uint64_t leaf_last = GLH_MIN(last, index | (GLH_LEAF_ENTRIES - 1));
        for (; entry && index <= leaf_last; index++, entry++) {
            struct glh_live_block block = block_of(GLH_LOAD(*entry), index, tier);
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
    while (start < end) {
        struct glh_live_block block = glh_tree_next(&ranges->tree, start);
        if (!block.context || block.start >= end)
            break;
        if (!visit(block, context))
            return false;
        start = block.start + block.bytes;
    }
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
