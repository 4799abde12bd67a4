#include "preload/core/blocks.h"

_Static_assert(GLH_LEAF_ENTRIES * sizeof(uint32_t) == GLH_DENSE_BYTES, "a leaf of tags");

static bool can_have_tag(uintptr_t start)
{
    return start % 8 == 0 && !(start >> GLH_ADDRESS_BITS);
}

/* A heap whose small blocks have just run off the end of one leaf will fill the next. */
static uint32_t *tag_in_new_leaf(struct glh_sparse *tags, unsigned shift, uint64_t index)
{
    uint64_t place = index % GLH_LEAF_ENTRIES;
    bool is_dense = place << shift < GLH_SMALL_BYTES && index > place &&
                    glh_sparse_find(tags, index - place - 1, sizeof(uint32_t));
    void **slot = is_dense ? glh_sparse_leaf_slot(tags, shift, index) : NULL;
    void *leaf = slot ? glh_allocate_dense() : NULL, *none = NULL;
    if (leaf)
        GLH_SWAP_IF(*slot, &none, leaf);
    return glh_sparse_make(tags, shift, index, sizeof(uint32_t));
}

bool glh_blocks_add_any(struct glh_blocks *blocks, struct glh_live_block block)
{
    if (block.bytes >= GLH_SMALL_BYTES || !can_have_tag(block.start))
        return glh_ranges_add(&blocks->large, block);
    bool tiny = block.bytes < blocks->tiny_below;
    unsigned shift = tiny ? GLH_TINY_SHIFT : GLH_TAG_SHIFT;
    struct glh_sparse *tags = tiny ? &blocks->tiny : &blocks->small;
    uint32_t *tag = glh_sparse_find(tags, block.start >> shift, sizeof *tag);
    if (!tag)
        tag = tag_in_new_leaf(tags, shift, block.start >> shift);
    if (tag)
        GLH_STORE(*tag, glh_tag_of(block));
    return tag;
}

struct glh_live_block glh_blocks_take_rest(struct glh_blocks *blocks, uintptr_t start)
{
    uint32_t *entry = can_have_tag(start)
                          ? glh_sparse_find(&blocks->tiny, start >> GLH_TINY_SHIFT, sizeof *entry)
                          : NULL;
    uint32_t tag = entry ? GLH_LOAD(*entry) : 0;
    if (!tag)
        return glh_ranges_take(&blocks->large, start);
    GLH_STORE(*entry, 0);
    return glh_tagged_block(start, tag);
}

/* Only the nearest block that starts at or before the address can hold it. */
static struct glh_live_block find_tagged(const struct glh_sparse *tags, unsigned shift,
                                         uint64_t longest, uintptr_t address)
{
    uint64_t first = (address - GLH_MIN(address, longest)) >> shift;
    for (uint64_t index = (address >> shift) + 1; index-- > first;) {
        const uint32_t *entry = glh_sparse_find(tags, index, sizeof *entry);
        struct glh_live_block block =
            glh_tagged_block(index << shift, entry ? GLH_LOAD(*entry) : 0);
        if (block.context && block.start <= address)
            return address - block.start < GLH_MAX(block.bytes, 1) ? block
                                                                   : (struct glh_live_block){0};
    }
    return (struct glh_live_block){0};
}

struct glh_live_block glh_blocks_find(const struct glh_blocks *blocks, uintptr_t address)
{
    if (address >> GLH_ADDRESS_BITS)
        return (struct glh_live_block){0};
    struct glh_live_block block =
        find_tagged(&blocks->small, GLH_TAG_SHIFT, GLH_SMALL_BYTES, address);
    if (!block.context && blocks->tiny_below)
        block = find_tagged(&blocks->tiny, GLH_TINY_SHIFT, GLH_TAG_GRANULE, address);
    return block.context ? block : glh_ranges_find(&blocks->large, address, address + 1);
}

static bool visit_tagged(const struct glh_sparse *tags, unsigned shift, glh_block_visitor *visit,
                         void *context)
{
    for (uint64_t index = 0; !(index >> (GLH_ADDRESS_BITS - shift));
         index = glh_sparse_next_leaf(tags, index)) {
        const uint32_t *leaf = glh_sparse_find(tags, index, sizeof *leaf);
        for (size_t i = 0; leaf && i < GLH_LEAF_ENTRIES; i++) {
            uint32_t tag = GLH_LOAD(leaf[i]);
            if (tag && !visit(glh_tagged_block((index + i) << shift, tag), context))
                return false;
        }
    }
    return true;
}

bool glh_blocks_visit(const struct glh_blocks *blocks, glh_block_visitor *visit, void *context)
{
    return visit_tagged(&blocks->small, GLH_TAG_SHIFT, visit, context) &&
           visit_tagged(&blocks->tiny, GLH_TINY_SHIFT, visit, context) &&
           glh_ranges_visit(&blocks->large, 0, UINTPTR_MAX, visit, context);
}
