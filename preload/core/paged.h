/* An array that is indexed by ids which count upwards, and that gets its memory a page at a time.
 */
#pragma once
#include "preload/core/memory.h"

// NOLINTBEGIN(bugprone-macro-parentheses): declares a variable
#define GLH_PAGED(type, name, id_bits, page_bits)                                                  \
    type(*name[1 << ((id_bits) - (page_bits))])[1 << (page_bits)]
// NOLINTEND(bugprone-macro-parentheses)

#define GLH_PAGE_OF(array, id) ((array)[(id) / GLH_COUNT_OF(**(array))])
#define GLH_PAGED_OFFSET(array, id) ((id) % GLH_COUNT_OF(**(array)) * sizeof ***(array))

GLH_INLINE void *glh_within_page(void *page, size_t offset)
{
    return page ? (char *)page + offset : NULL;
}

/* An entry that has been made. */
#define GLH_PAGED_AT(array, id) (&(*GLH_PAGE_OF(array, id))[(id) % GLH_COUNT_OF(**(array))])

/* The entry, or NULL if its page was never made. */
#define GLH_PAGED_FIND(array, id)                                                                  \
    glh_within_page(GLH_LOAD(GLH_PAGE_OF(array, id)), GLH_PAGED_OFFSET(array, id))

/* The entry, or NULL if there is no memory for it. */
#define GLH_PAGED_MAKE(array, id)                                                                  \
    glh_within_page(glh_allocate_once((void **)&GLH_PAGE_OF(array, id), sizeof **(array)),         \
                    GLH_PAGED_OFFSET(array, id))
