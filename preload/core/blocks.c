#include "preload/core/blocks.h"

_Static_assert(GLH_LEAF_ENTRIES * sizeof(uint16_t) == GLH_DENSE_BYTES, "a leaf of codes");

uint32_t glh_palette[1 << GLH_CODE_BITS];

static bool can_have_tag(uintptr_t start)
{
    return start % 8 == 0 && !(start >> GLH_ADDRESS_BITS);
}

static unsigned tables_in_use(const struct glh_blocks *blocks)
{
    return blocks->tiny_below ? GLH_TAG_TABLES : 1;
}

/* A heap whose small blocks have just run off the end of one leaf will fill the next. */
static uint16_t *entry_in_new_leaf(struct glh_sparse *codes, unsigned shift, uint64_t index)
{
    uint64_t place = index % GLH_LEAF_ENTRIES;
    bool is_dense = place << shift < GLH_SMALL_BYTES && index > place &&
                    glh_sparse_find(codes, index - place - 1, sizeof(uint16_t));
    void **slot = is_dense ? glh_sparse_leaf_slot(codes, shift, index) : NULL;
    void *leaf = slot ? glh_allocate_dense() : NULL, *none = NULL;
    if (leaf)
        GLH_SWAP_IF(*slot, &none, leaf);
    return glh_sparse_make(codes, shift, index, sizeof(uint16_t));
}

static uint16_t code_for(uint32_t tag, uint16_t code)
{
    for (int probe = 0; probe < GLH_CODE_PROBES; probe++, code += GLH_CODE_STEP) {
        uint32_t found = GLH_PEEK(glh_palette[code]);
        if (found == tag || (!found && code > GLH_NO_CODE &&
                             (GLH_SWAP_IF(glh_palette[code], &found, tag) || found == tag)))
            return code;
    }
    return GLH_NO_CODE;
}

bool glh_blocks_add(struct glh_blocks *blocks, struct glh_live_block block)
{
    if (block.bytes >= GLH_SMALL_BYTES || !can_have_tag(block.start))
        return block.counting == GLH_COUNTED && glh_ranges_add(&blocks->large, block);
    unsigned table = block.bytes >= blocks->tiny_below ? 0 : block.bytes > 8 ? 1 : 2;
    unsigned shift = GLH_TAG_SHIFT - table;
    uint64_t index = block.start >> shift;
    uint16_t *entry = glh_sparse_find(&blocks->codes[table], index, sizeof *entry);
    if (!entry && !(entry = entry_in_new_leaf(&blocks->codes[table], shift, index)))
        return false;
    uint32_t tag = glh_tag_of(block);
    uint16_t code = code_for(tag, glh_first_code(tag, blocks->is_light, block.counting));
    if (code == GLH_NO_CODE) {
        uint32_t *whole = glh_sparse_find(&blocks->tags[table], index, sizeof *whole);
        if (block.counting != GLH_COUNTED ||
            (!whole &&
             !(whole = glh_sparse_make(&blocks->tags[table], shift, index, sizeof *whole))))
            return false;
        GLH_STORE(*whole, tag);
    }
    GLH_STORE(*entry, code);
    return true;
}

GLH_INLINE struct glh_live_block decode(const struct glh_blocks *blocks, unsigned table,
                                        uint64_t index, unsigned code)
{
    const uint32_t *tag = code == GLH_NO_CODE
                              ? glh_sparse_find(&blocks->tags[table], index, sizeof *tag)
                              : &glh_palette[code];
    struct glh_live_block block =
        glh_tagged_block(index << (GLH_TAG_SHIFT - table), tag ? GLH_LOAD(*tag) : 0);
    if (blocks->is_light)
        block.counting = glh_code_is_uncounted(code) ? GLH_UNCOUNTED
                         : code & 1                  ? GLH_COUNTED
                                                     : GLH_COUNTED_FOR_MANY;
    return block;
}

struct glh_live_block glh_blocks_take(struct glh_blocks *blocks, uintptr_t start)
{
#pragma GCC unroll 3
    for (unsigned table = 0; table < GLH_TAG_TABLES; table++) {
        if (table == tables_in_use(blocks) || !can_have_tag(start))
            break;
        uint64_t index = start >> (GLH_TAG_SHIFT - table);
        uint16_t *entry = glh_sparse_find(&blocks->codes[table], index, sizeof *entry);
        unsigned code = entry ? GLH_LOAD(*entry) : 0;
        if (!code)
            continue;
        struct glh_live_block block = decode(blocks, table, index, code);
        if (block.start == start) {
            GLH_STORE(*entry, 0);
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
        const uint16_t *entry = glh_sparse_find(&blocks->codes[table], index, sizeof *entry);
        struct glh_live_block block = decode(blocks, table, index, entry ? GLH_LOAD(*entry) : 0);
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
    const struct glh_sparse *codes = &blocks->codes[table];
    for (uint64_t index = 0; !(index >> (GLH_ADDRESS_BITS - GLH_TAG_SHIFT + table));
         index = glh_sparse_next_leaf(codes, index)) {
        const uint16_t *leaf = glh_sparse_find(codes, index, sizeof *leaf);
        for (size_t i = 0; leaf && i < GLH_LEAF_ENTRIES; i++) {
            unsigned code = GLH_LOAD(leaf[i]);
            if (code && !visit(decode(blocks, table, index + i, code), context))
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
