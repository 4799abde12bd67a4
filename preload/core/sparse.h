/* An array with an entry for each 2^shift bytes of the address space, mapped as it is used. */
#pragma once
#include "preload/core/memory.h"

enum {
    GLH_LEAF_BITS = 14,
    GLH_LEAF_ENTRIES = 1 << GLH_LEAF_BITS,
    GLH_BRANCH_BITS = 2 * GLH_LEAF_BITS,
};

struct glh_sparse {
    void ***branches;
};

/* The entry, or NULL if it was never mapped. `index` is of an address below 2^GLH_ADDRESS_BITS. */
GLH_INLINE void *glh_sparse_find(const struct glh_sparse *array, uint64_t index, size_t entry_bytes)
{
    void ***branches = GLH_LOAD(array->branches);
    if (GLH_UNLIKELY(!branches))
        return NULL;
    void **leaves = GLH_LOAD(branches[index >> GLH_BRANCH_BITS]);
    if (GLH_UNLIKELY(!leaves))
        return NULL;
    char *leaf = GLH_LOAD(leaves[(index >> GLH_LEAF_BITS) % GLH_LEAF_ENTRIES]);
    return GLH_LIKELY(leaf) ? leaf + index % GLH_LEAF_ENTRIES * entry_bytes : NULL;
}

/* Where the pointer to an entry's leaf is kept, or NULL if there is no memory for that. */
static inline void **glh_sparse_leaf_slot(struct glh_sparse *array, unsigned shift, uint64_t index)
{
    size_t branch_count = (1ULL << (GLH_ADDRESS_BITS - shift) >> GLH_BRANCH_BITS) + 1;
    void **branches = glh_allocate_once((void **)&array->branches, branch_count * sizeof(void *));
    void **leaves = branches ? glh_allocate_once(&branches[index >> GLH_BRANCH_BITS],
                                                 GLH_LEAF_ENTRIES * sizeof(void *))
                             : NULL;
    return leaves ? &leaves[(index >> GLH_LEAF_BITS) % GLH_LEAF_ENTRIES] : NULL;
}

/* The entry, or NULL if there is no memory for it. */
static inline void *glh_sparse_make(struct glh_sparse *array, unsigned shift, uint64_t index,
                                    size_t entry_bytes)
{
    void **slot = glh_sparse_leaf_slot(array, shift, index);
    char *leaf = slot ? glh_allocate_once(slot, GLH_LEAF_ENTRIES * entry_bytes) : NULL;
    return leaf ? leaf + index % GLH_LEAF_ENTRIES * entry_bytes : NULL;
}

/* The first index after this one's leaf, or after its branch if that was never mapped. */
static inline uint64_t glh_sparse_next_leaf(const struct glh_sparse *array, uint64_t index)
{
    void ***branches = GLH_LOAD(array->branches);
    bool mapped = branches && GLH_LOAD(branches[index >> GLH_BRANCH_BITS]);
    return (index | ((1ULL << (mapped ? GLH_LEAF_BITS : GLH_BRANCH_BITS)) - 1)) + 1;
}
