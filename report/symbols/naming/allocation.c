#include "report/symbols/naming/allocation.h"

#include <inttypes.h>

#include "report/symbols/binary/binary.h"

const struct glh_allocation *glh_allocation_intern(glh_symbolizer *symbolizer,
                                                   const struct glh_allocation *draft)
{
    g_autofree char *key = g_strdup_printf(
        "%p %p %p %p %" PRId64 " %d %p %p", (void *)draft->key, (void *)draft->name,
        (void *)draft->site, (void *)draft->type, draft->first_element, draft->is_header,
        (void *)draft->naming.reason, (void *)draft->naming.aliases);
    struct glh_allocation *allocation = g_hash_table_lookup(symbolizer->allocations, key);
    if (!allocation) {
        allocation = glh_keep(symbolizer, draft, sizeof *draft);
        g_hash_table_insert(symbolizer->allocations, g_steal_pointer(&key), allocation);
    }
    return allocation;
}

int64_t glh_allocation_offset(const struct glh_allocation *allocation, int64_t offset)
{
    const struct glh_type *type = allocation->type;
    if (!type || allocation->first_element < 0 || offset < allocation->first_element)
        return -1;
    uint64_t inside = offset - allocation->first_element;
    if (type->is_open_ended || inside < type->bytes)
        return (int64_t)inside;
    return allocation->is_header || !type->bytes ? -1 : (int64_t)(inside % type->bytes);
}

int64_t glh_typed_access_offset(const struct glh_typed_access *access)
{
    int64_t bytes = (int64_t)MIN(access->type->bytes, INT32_MAX);
    if (access->type->is_open_ended || !bytes)
        return MAX(access->offset, -1);
    return (access->offset % bytes + bytes) % bytes;
}
