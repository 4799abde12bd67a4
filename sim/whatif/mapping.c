#include "sim/whatif/mapping.h"

/* Above all of the program's addresses. */
#define SPACE_START (1ULL << 56)

/* Of glibc's malloc, which gives a large block pages of its own. */
enum { CHUNK_HEADER = 8, CHUNK_ALIGNMENT = 16, MAPPED_BYTES = 128 << 10 };
enum { LINE_BYTES = 64, PAGE_BYTES = 4096, ARRAY_ELEMENTS = 16 };

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Room that lies in its `alignment` as `like` does. */
static uint64_t take(struct glh_new_space *space, uint64_t bytes, uint64_t alignment, uint64_t like)
{
    uint64_t offset = space->used + (like - space->used) % alignment;
    space->used = offset + bytes;
    return SPACE_START + offset;
}

/* As the allocator that gave `start` would. */
static uint64_t allocate(struct glh_new_space *space, uint64_t bytes, uint64_t start)
{
    uint64_t alignment = bytes >= MAPPED_BYTES                  ? PAGE_BYTES
                         : bytes >= ARRAY_ELEMENTS * LINE_BYTES ? LINE_BYTES
                                                                : CHUNK_ALIGNMENT;
    return take(space, bytes + CHUNK_HEADER, alignment, start);
}

static uint64_t element_count(const struct glh_mapping *mapping, uint64_t bytes)
{
    uint64_t count = (bytes - least(bytes, mapping->first_element)) / mapping->element_bytes;
    return mapping->is_header ? least(count, 1) : count;
}

static uint64_t place_members(const struct glh_mapping *mapping, struct glh_new_space *space,
                              uint64_t start, uint64_t bytes)
{
    uint64_t count = element_count(mapping, bytes);
    if (!count)
        return 0;
    if (mapping->kind == GLH_SPLIT)
        return count < ARRAY_ELEMENTS ? take(space, count * mapping->split_bytes, 1, 0)
                                      : allocate(space, count * mapping->split_bytes, start);
    if (mapping->staying_bytes <= mapping->element_bytes)
        return start;
    return allocate(space, bytes + count * (mapping->staying_bytes - mapping->element_bytes),
                    start);
}

/* The address of the row's first element, in one new matrix for each `rows` blocks. */
static uint64_t place_row(const struct glh_mapping *mapping, struct glh_new_space *space,
                          uint64_t start)
{
    uint64_t row = space->row_count++ % mapping->rows;
    if (!row)
        space->matrix = allocate(space, mapping->rows * mapping->row_bytes, start);
    return space->matrix + row * mapping->element_bytes;
}

uint64_t glh_mapping_place(const struct glh_mapping *mapping, struct glh_new_space *space,
                           uint64_t start, uint64_t bytes, uint64_t before)
{
    switch (mapping->kind) {
    case GLH_ARENA:
        space->live_blocks++;
        return take(space, bytes, least(bytes & -bytes, sizeof(uint64_t)), 0);
    case GLH_TRANSPOSE:
        if (mapping->row_bytes)
            return bytes == mapping->row_bytes ? place_row(mapping, space, start) : 0;
        return bytes / mapping->element_bytes < mapping->rows * mapping->columns ? 0 : start;
    case GLH_PAD:
        if (bytes < mapping->row_bytes)
            return 0;
        return before
                   ?: allocate(space, bytes + bytes / mapping->row_bytes * mapping->extra_bytes,
                               start);
    default:
        return before ?: place_members(mapping, space, start, bytes);
    }
}

enum glh_spared glh_mapping_spares(const struct glh_mapping *mapping)
{
    if (!mapping)
        return GLH_SPARES_NOTHING;
    if (mapping->kind == GLH_ARENA || (mapping->kind == GLH_TRANSPOSE && mapping->row_bytes))
        return GLH_SPARES_CALLS;
    bool grows = mapping->kind == GLH_PAD ||
                 (mapping->kind == GLH_REORDER && mapping->staying_bytes > mapping->element_bytes);
    return grows ? GLH_SPARES_PAGES : GLH_SPARES_NOTHING;
}

/* An arena starts again once it is empty. */
void glh_mapping_release(const struct glh_mapping *mapping, struct glh_new_space *space)
{
    if (mapping->kind == GLH_ARENA && !--space->live_blocks)
        space->used = 0;
}

/* Bytes that stay together, from some offset on. */
struct run {
    uint64_t address; /* 0 for padding */
    uint64_t bytes;
};

static struct run member_run(const struct glh_mapping *mapping, struct glh_placed_block block,
                             uint64_t offset)
{
    uint64_t staying = mapping->kind == GLH_SPLIT ? block.start : block.moved_to;
    if (offset < mapping->first_element)
        return (struct run){staying + offset, mapping->first_element - offset};
    uint64_t index = (offset - mapping->first_element) / mapping->element_bytes;
    uint64_t within = (offset - mapping->first_element) % mapping->element_bytes;
    if (offset - within + mapping->element_bytes > block.bytes || (index && mapping->is_header)) {
        uint64_t count = element_count(mapping, block.bytes);
        return (struct run){staying + offset +
                                count * (mapping->staying_bytes - mapping->element_bytes),
                            UINT64_MAX};
    }
    const struct glh_moved_piece *piece = mapping->pieces, *end = piece + mapping->piece_count;
    while (piece < end && within >= piece->from + piece->bytes)
        piece++;
    if (piece == end || within < piece->from)
        return (struct run){0, (piece == end ? mapping->element_bytes : piece->from) - within};
    uint64_t element = piece->is_split_off
                           ? block.moved_to + index * mapping->split_bytes
                           : staying + mapping->first_element + index * mapping->staying_bytes;
    return (struct run){element + piece->to + within - piece->from,
                        piece->from + piece->bytes - within};
}

static struct run transposed_run(const struct glh_mapping *mapping, struct glh_placed_block block,
                                 uint64_t offset)
{
    uint64_t bytes = mapping->element_bytes, row_bytes = mapping->columns * bytes;
    uint64_t in_row = offset % row_bytes;
    if (offset / row_bytes >= mapping->rows)
        return (struct run){block.moved_to + offset, UINT64_MAX};
    uint64_t index = in_row / bytes * mapping->rows + offset / row_bytes;
    return (struct run){block.moved_to + index * bytes + in_row % bytes, bytes - in_row % bytes};
}

static struct run run_at(const struct glh_mapping *mapping, struct glh_placed_block block,
                         uint64_t offset, bool is_bulk)
{
    if (offset >= block.bytes)
        return (struct run){0, UINT64_MAX};
    if (mapping->kind == GLH_SPLIT || mapping->kind == GLH_REORDER)
        return member_run(mapping, block, offset);
    if (mapping->kind == GLH_PAD)
        return (struct run){block.moved_to + offset +
                                offset / mapping->row_bytes * mapping->extra_bytes,
                            mapping->row_bytes - offset % mapping->row_bytes};
    if (mapping->kind == GLH_TRANSPOSE && (!is_bulk || mapping->row_bytes))
        return transposed_run(mapping, block, offset);
    return (struct run){block.moved_to + offset, UINT64_MAX};
}

size_t glh_mapping_apply(const struct glh_mapping *mapping, struct glh_placed_block block,
                         struct glh_extent access, bool is_bulk,
                         struct glh_extent extents[GLH_MOST_EXTENTS])
{
    size_t count = 0;
    for (uint64_t at = access.first; at <= access.last && count < GLH_MOST_EXTENTS;) {
        struct run run = run_at(mapping, block, at - block.start, is_bulk);
        uint64_t bytes = least(run.bytes, access.last - at + 1);
        if (run.address && count && extents[count - 1].last + 1 == run.address)
            extents[count - 1].last += bytes;
        else if (run.address)
            extents[count++] = (struct glh_extent){run.address, run.address + bytes - 1};
        at += bytes;
    }
    return count;
}
