/* What a sample's instruction accesses, going by its code and not by its address. */
#include "report/symbols/binary/compatible.h"
#include "report/symbols/names.h"
#include "report/symbols/naming/typed_access.h"
#include "report/symbols/symbols.h"

static const struct glh_typed_access *access_at(glh_symbols *symbols, uint32_t module,
                                                uint64_t address, int argument)
{
    glh_binary *binary = glh_symbols_locate(symbols, module, &address);
    if (!binary)
        return NULL;
    GHashTable *packed = glh_packed_accesses(binary);
    void *key = glh_typed_access_key(address, argument);
    const struct glh_typed_access *access = g_hash_table_lookup(packed, key);
    if (!access && (access = glh_typed_access_at(binary, address, argument)))
        g_hash_table_insert(packed, key, (void *)access);
    return access;
}

const struct glh_typed_access *glh_symbols_accessed(glh_symbols *symbols,
                                                    const struct glh_sample *sample)
{
    return access_at(symbols, sample->module, sample->instruction, 0);
}

/* libc's routines have no types, but it is known which argument they write and which they read. */
static struct glh_typed_access passed_to_libc(glh_symbols *symbols, const struct glh_sample *sample,
                                              const struct glh_frame *call)
{
    const struct glh_typed_access *first = access_at(symbols, call->module, call->address - 1, 1);
    const char *callee = first ? first->callee : "";
    bool copies = g_strv_contains(
        GLH_NAMES("memcpy", "memmove", "strcpy", "__memcpy_chk", "__memmove_chk"), callee);
    bool has_one =
        g_strv_contains(GLH_NAMES("memset", "__memset_chk", "memchr", "strchr", "strlen"), callee);
    int access = sample->access & (GLH_READ | GLH_WRITE);
    int argument = has_one || (copies && access == GLH_WRITE) ? 1
                   : copies && access == GLH_READ             ? 2
                                                              : 0;
    return (struct glh_typed_access){.argument = argument, .function = callee};
}

/* The caller may know a larger type, of which it passed a member. */
static void take_type(struct glh_typed_access *access, const struct glh_typed_access *passed)
{
    int64_t start = passed->type ? glh_typed_access_offset(passed) : -1;
    if (start < 0)
        return;
    if (!access->type) {
        access->type = passed->type;
        access->offset = GLH_NO_OFFSET;
    } else if (passed->type->member_count && !access->is_indexed &&
               access->offset != GLH_NO_OFFSET &&
               glh_type_has_at(passed->type, start, access->type)) {
        access->type = passed->type;
        access->offset += start;
    }
}

struct glh_typed_access glh_symbols_follow_access(glh_symbols *symbols,
                                                  const struct glh_sample *sample)
{
    const struct glh_frame *calls[GLH_MAX_DEPTH];
    size_t count = glh_recording_stack(symbols->recording, sample->stack, calls);
    const struct glh_typed_access *own = glh_symbols_accessed(symbols, sample);
    struct glh_typed_access access = own     ? *own
                                     : count ? passed_to_libc(symbols, sample, calls[0])
                                             : (struct glh_typed_access){0};
    for (size_t i = 0; i < count && access.argument; i++) {
        const struct glh_typed_access *passed =
            access_at(symbols, calls[i]->module, calls[i]->address - 1, access.argument);
        /* After a tail call, the arguments are another function's. */
        if (!passed || !*passed->callee || g_strcmp0(passed->callee, access.function))
            break;
        take_type(&access, passed);
        access.through = passed->through ?: access.through;
        access.argument = passed->argument;
        access.function = passed->function;
    }
    return access;
}
