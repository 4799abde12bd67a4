#include "preload/heap/signatures.h"

#include "preload/core/memory.h"

/* It starts small, since a table is soon touched all over. */
enum { WAYS = 8, FIRST_ROWS = 128, GROWTH = 4, MOST_ROWS = 1 << 15, TAG_BITS = 16 };

/* An entry is a context's address, above some bits of its signature. */
static struct table {
    uint32_t row_count, kept;
    uint64_t (*rows)[WAYS];
} * current;

static uint64_t *row_of(const struct table *table, uint64_t signature)
{
    return table->rows[(signature >> 32) * table->row_count >> 32];
}

static uint16_t tag_of(uint64_t signature)
{
    return (uint16_t)(signature >> TAG_BITS);
}

static struct glh_context *context_in(uint64_t entry)
{
    return (struct glh_context *)(entry >> TAG_BITS);
}

/* Other code may since have come to the same addresses. */
static bool is_current(struct glh_context *context)
{
    uint32_t unloads = GLH_LOAD(glh_module_unloads);
    if (GLH_UNLIKELY(context->checked_at != unloads)) {
        for (const struct glh_stack_node *node = context->stack; node; node = glh_inner_node(node))
            if (node->rule->module->unloaded)
                return false;
        context->checked_at = unloads;
    }
    return context->made_in == glh_process.generation;
}

struct glh_context *glh_signature_find(uint64_t signature)
{
    const struct table *table = GLH_LOAD(current);
    const uint64_t *row = table ? row_of(table, signature) : NULL;
    for (unsigned way = 0; row && way < WAYS; way++) {
        uint64_t entry = GLH_LOAD(row[way]);
        struct glh_context *context = context_in(entry);
        if ((uint16_t)entry == tag_of(signature) && context && context->signature == signature)
            return is_current(context) ? context : NULL;
    }
    return NULL;
}

static void put(struct table *table, struct glh_context *context)
{
    uint64_t *row = row_of(table, context->signature);
    uint16_t tag = tag_of(context->signature);
    unsigned way = 0;
    while (way < WAYS && GLH_PEEK(row[way]) && (uint16_t)GLH_PEEK(row[way]) != tag)
        way++;
    uint32_t kept = GLH_ADD(table->kept, 1);
    GLH_STORE(row[way < WAYS ? way : kept % WAYS], (uintptr_t)context << TAG_BITS | tag);
}

static void grow(const struct table *old)
{
    struct table *table = glh_allocate(sizeof *table);
    uint32_t row_count = old ? old->row_count * GROWTH : FIRST_ROWS;
    if (!table || !(table->rows = glh_map(row_count * sizeof *table->rows)))
        return;
    table->row_count = row_count;
    for (size_t i = 0; old && i < (size_t)old->row_count * WAYS; i++) {
        uint64_t entry = GLH_LOAD(old->rows[i / WAYS][i % WAYS]);
        if (entry)
            put(table, context_in(entry));
    }
    GLH_STORE(current, table);
}

void glh_signature_keep(uint64_t signature, struct glh_context *context)
{
    static uint32_t outgrown_rows = UINT32_MAX; /* so that each size is tried once */
    const struct table *old = GLH_LOAD(current);
    uint32_t row_count = old ? old->row_count : 0;
    if ((!old || (GLH_PEEK(old->kept) > row_count * WAYS / 4 * 3 && row_count < MOST_ROWS)) &&
        GLH_SWAP(outgrown_rows, row_count) != row_count)
        grow(old);
    context->signature = signature;
    if (GLH_LOAD(current))
        put(GLH_LOAD(current), context);
}
