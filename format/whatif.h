/* What `glheap whatif` and the tool exchange. The tool knows owners and addresses, but no names or
 * types. So when an object begins to matter, the tool connects to glheap's socket and sends its
 * process ID as 8 bytes. glheap reads the recording so far, and sends all of that process's plans.
 */
#pragma once
#include <stdint.h>

enum { GLH_MOST_CHANGES = 16, GLH_MOST_MOVED_PIECES = 128 };

enum glh_change_kind {
    GLH_SPLIT,
    GLH_REORDER,
    GLH_PAD,
    GLH_TRANSPOSE,
    GLH_ARENA,
    GLH_CHANGE_KINDS
};

/* Neighbouring members that move together. */
struct glh_moved_piece {
    uint32_t from, bytes, to;
    uint32_t is_split_off;
};

/* Where the bytes of a block or a variable go. */
struct glh_mapping {
    uint64_t kind;
    uint64_t element_bytes; /* split, reorder and transpose */

    /* Split and reorder. What precedes or follows the elements stays with those that stay. */
    uint64_t first_element;
    uint64_t is_header; /* a block has one element */
    uint64_t staying_bytes, split_bytes;
    uint64_t piece_count;
    struct glh_moved_piece pieces[GLH_MOST_MOVED_PIECES]; /* by `from` */

    uint64_t row_bytes, extra_bytes; /* pad */
    uint64_t rows, columns;          /* transpose; with `row_bytes`, each row is a block */
};

struct glh_plan {
    uint32_t change;                  /* counted from 0 */
    uint32_t target, owner, reserved; /* as in struct glh_sample */
    uint64_t start, bytes;            /* of a variable, as a sample's offset */
    struct glh_mapping mapping;
};

/* The whole process, for each change counted from 1. Row 0 is the present layout, and has only
 * `ticks` and `faults`. `mapped` counts the accesses that the change moved. */
#define GLH_TABLE_WHATIF "whatif"
#define GLH_WHATIF_COLUMNS "change l1 l2 l3 dram tlb_misses ticks faults mapped"
enum { GLH_WHATIF_KEYS = 1 };
