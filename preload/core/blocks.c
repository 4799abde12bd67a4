#include "preload/core/blocks.h"

_Static_assert((int)GLH_LEAF_ENTRIES == GLH_DENSE_BYTES, "a leaf of a plane");

static bool can_have_tag(uintptr_t start)
{
    return start % 8 == 0 && !(start >> GLH_ADDRESS_BITS);
}

static unsigned tables_in_use(const struct glh_blocks *blocks)
{
    return blocks->tiny_below ? GLH_TAG_TABLES : 1;
}

/* A heap whose small blocks have just run off the end of one leaf will fill the next. */
static GLH_RARE uint8_t *entry_in_new_leaf(struct glh_sparse *plane, unsigned shift, uint64_t index)
{
    uint64_t place = index % GLH_LEAF_ENTRIES;
    bool is_dense = place << shift < GLH_SMALL_BYTES && index > place &&
                    glh_sparse_find(plane, index - place - 1, 1);
    void **slot = is_dense ? glh_sparse_leaf_slot(plane, shift, index) : NULL;
    void *leaf = slot ? glh_allocate_dense() : NULL, *none = NULL;
    if (leaf)
        GLH_SWAP_IF(*slot, &none, leaf);
    return glh_sparse_make(plane, shift, index, 1);
}

uint32_t glh_blocks_add_tag(struct glh_blocks *blocks, uintptr_t start, uint32_t tag, bool is_busy)
{
    if (!can_have_tag(start))
        return 0;
    unsigned table = glh_table_for(blocks, glh_tag_bytes(tag));
    unsigned shift = GLH_TAG_SHIFT - table;
    uint64_t index = start >> shift;
    struct glh_sparse *planes = blocks->planes[table];
    uint8_t *first = glh_sparse_find(&planes[0], index, 1);
    /* glh_come_near counts on the second plane to have each branch of the first. */
    if (!first && (!glh_sparse_leaf_slot(&planes[1], shift, index) ||
                   !(first = entry_in_new_leaf(&planes[0], shift, index))))
        return 0;
    uint8_t *second = glh_sparse_find(&planes[1], index, 1), *third = NULL;
    uint32_t code = glh_code_for(tag, is_busy, !second);
    unsigned bytes = glh_code_bytes(code);
    if (!code ||
        (bytes > 1 && !second && !(second = entry_in_new_leaf(&planes[1], shift, index))) ||
        (bytes > 2 && !(third = glh_sparse_make(&planes[2], shift, index, 1))))
        return 0;
    code += glh_half_of(start);
    GLH_STORE(*first, 0); /* a block that is renamed must not show half of each code */
    if (third)
        GLH_STORE(*third, (uint8_t)(code >> 16));
    if (second)
        GLH_STORE(*second, (uint8_t)(code >> 8));
    GLH_STORE(*first, (uint8_t)code);
    return code;
}

GLH_INLINE uint32_t byte_in(const struct glh_sparse *plane, uint64_t index)
{
    const uint8_t *entry = glh_sparse_find(plane, index, 1);
    return entry ? GLH_LOAD(*entry) : 0;
}

/* `first` is the entry in the first plane, or NULL. Another thread may be changing it. */
GLH_INLINE struct glh_live_block block_at(const struct glh_blocks *blocks, unsigned table,
                                          uint64_t index, const uint8_t *first)
{
    uint32_t code = first ? GLH_LOAD(*first) : 0;
    if (!code)
        return (struct glh_live_block){0};
    code |= byte_in(&blocks->planes[table][1], index) << 8;
    if (glh_code_bytes(code) > 2)
        code |= byte_in(&blocks->planes[table][2], index) << 16;
    return GLH_LOAD(*first) == (uint8_t)code
               ? glh_coded_block(index << (GLH_TAG_SHIFT - table), code)
               : (struct glh_live_block){0};
}

struct glh_live_block glh_blocks_take(struct glh_blocks *blocks, uintptr_t start)
{
    for (unsigned table = 0; table < tables_in_use(blocks) && can_have_tag(start); table++) {
        uint64_t index = start >> (GLH_TAG_SHIFT - table);
        uint8_t *first = glh_sparse_find(&blocks->planes[table][0], index, 1);
        struct glh_live_block block = block_at(blocks, table, index, first);
        if (block.context && block.start == start) {
            GLH_STORE(*first, 0);
            return block;
        }
    }
    return glh_ranges_take(&blocks->large, start);
}

/* Only the nearest block that starts at or before the address can hold it. */
static struct glh_live_block find_tagged(const struct glh_blocks *blocks, unsigned table,
                                         uintptr_t address)
{
    unsigned shift = GLH_TAG_SHIFT - table;
    uint64_t first =
        (address - GLH_MIN(address, table ? GLH_TINY_BYTES : GLH_SMALL_BYTES)) >> shift;
    for (uint64_t index = (address >> shift) + 1; index-- > first;) {
        struct glh_live_block block =
            block_at(blocks, table, index, glh_sparse_find(&blocks->planes[table][0], index, 1));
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
    for (unsigned table = 0; table < tables_in_use(blocks); table++) {
        struct glh_live_block block = find_tagged(blocks, table, address);
        if (block.context)
            return block;
    }
    return glh_ranges_find(&blocks->large, address, address + 1);
}

static bool visit_tagged(const struct glh_blocks *blocks, unsigned table, glh_block_visitor *visit,
                         void *context)
{
    const struct glh_sparse *plane = &blocks->planes[table][0];
    for (uint64_t index = 0; !(index >> (GLH_ADDRESS_BITS - GLH_TAG_SHIFT + table));
         index = glh_sparse_next_leaf(plane, index)) {
        const uint8_t *leaf = glh_sparse_find(plane, index, 1);
        for (size_t i = 0; leaf && i < GLH_LEAF_ENTRIES; i++) {
            struct glh_live_block block = block_at(blocks, table, index + i, &leaf[i]);
            if (block.context && !visit(block, context))
                return false;
        }
    }
    return true;
}

bool glh_blocks_visit(const struct glh_blocks *blocks, glh_block_visitor *visit, void *context)
{
    for (unsigned table = 0; table < tables_in_use(blocks); table++)
        if (!visit_tagged(blocks, table, visit, context))
            return false;
    return glh_ranges_visit(&blocks->large, 0, UINTPTR_MAX, visit, context);
}
