#include "preload/leak/interior.h"

#include "base/loaded_object.h"
#include "preload/leak/memory.h"

enum { STRING_HEADER = 3 * GLH_WORD, MOST_SLOTS = 20, FUNCTIONS_ENOUGH = 2 };

/* The count that new[] stores before the elements, or a length as SQLite stores it. */
static bool follows_count(struct glh_span block)
{
    uintptr_t count = glh_peek(block.start);
    return count && (block.end - block.start - GLH_WORD) % count == 0;
}

/* The old std::string: a length, a capacity and a count of references, then the text and its 0. */
static bool follows_string_header(struct glh_span block)
{
    uintptr_t capacity = glh_peek(block.start + GLH_WORD);
    return capacity == block.end - block.start - STRING_HEADER - 1 &&
           glh_peek(block.start) <= capacity;
}

static bool is_virtual_table(uintptr_t table, const struct glh_spans *code)
{
    struct dl_find_object module;
    if (table < GLH_SMALLEST_PAGE || !glh_find_object(table, &module))
        return false;
    unsigned functions = 0;
    for (size_t slot = 0; slot < MOST_SLOTS && functions < FUNCTIONS_ENOUGH; slot++) {
        uintptr_t function = glh_peek(table + slot * GLH_WORD);
        if (function && !glh_spans_hold(code, function))
            return false;
        functions += function != 0;
    }
    return functions == FUNCTIONS_ENOUGH;
}

bool glh_stands_for_block(uintptr_t pointer, struct glh_span block, const struct glh_spans *code)
{
    uintptr_t offset = pointer - block.start;
    if ((offset == GLH_WORD && follows_count(block)) ||
        (offset == STRING_HEADER && follows_string_header(block)))
        return true;
    /* A pointer to a later base class. */
    return is_virtual_table(glh_peek(block.start), code) &&
           is_virtual_table(glh_peek(pointer), code);
}
