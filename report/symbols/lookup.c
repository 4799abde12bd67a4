#include "report/symbols/lookup.h"

#include <libiberty/demangle.h>

#include "report/symbols/binary/binary.h"
#include "report/symbols/binary/disassemble.h"

static void add_name(GHashTable *names, const char *name, struct glh_interval range)
{
    void *key = (void *)g_intern_string(name);
    if (!g_hash_table_contains(names, key))
        g_hash_table_insert(names, key, g_array_new(false, false, sizeof range));
    g_array_append_val(g_hash_table_lookup(names, key), range);
}

GArray *glh_binary_find_symbol(glh_binary *binary, const char *name)
{
    GHashTable *names = glh_binary_cache(binary, "symbols by name", (GDestroyNotify)g_array_unref);
    const GArray *symbols = glh_binary_image(binary)->symbols;
    if (symbols && !g_hash_table_size(names)) {
        GLH_EACH (struct glh_symbol, symbol, symbols) {
            g_autofree char *bare = g_strndup(symbol->name, strcspn(symbol->name, "@"));
            g_autofree char *demangled = cplus_demangle(bare, DMGL_ANSI | DMGL_PARAMS);
            add_name(names, bare, symbol->range);
            if (demangled)
                add_name(names, demangled, symbol->range);
        }
    }
    g_autofree char *bare = g_strndup(name, strcspn(name, "@"));
    return g_hash_table_lookup(names, g_intern_string(bare));
}

static size_t operands_at(const struct glh_function_code *code, uint64_t address,
                          struct glh_operands *operands)
{
    return glh_decode_operands(code->bytes + (address - code->start), code->end - address,
                               operands);
}

uint64_t glh_binary_jump_target(glh_binary *binary, uint64_t address, bool with_loops,
                                bool *is_call)
{
    struct glh_function_code code;
    struct glh_operands operands = {0};
    size_t bytes =
        glh_binary_function(binary, address, &code) ? operands_at(&code, address, &operands) : 0;
    *is_call = operands.is_call;
    bool is_followed =
        operands.jump && (!operands.is_conditional || (with_loops && operands.jump < 0));
    return is_followed ? address + bytes + (uint64_t)operands.jump : 0;
}

static struct glh_local_access local_in(glh_binary *binary, uint64_t address,
                                        const struct glh_operands *operands)
{
    int64_t cfa;
    glh_binary_code(binary, address); /* opens the debug information, which may have the frames */
    if (!operands->is_in_frame ||
        !glh_image_cfa(glh_binary_image(binary), address, operands->base, &cfa))
        return (struct glh_local_access){0};
    int64_t offset = operands->displacement - cfa;
    const struct glh_variable *variable = glh_binary_local(binary, address, offset);
    return (struct glh_local_access){variable->is_named ? variable : NULL, offset};
}

struct glh_local_access glh_binary_local_operand(glh_binary *binary, uint64_t address)
{
    struct glh_function_code code;
    struct glh_operands operands;
    if (!glh_binary_function(binary, address, &code) || !operands_at(&code, address, &operands))
        return (struct glh_local_access){0};
    return local_in(binary, address, &operands);
}

/* Where the run of instructions of one line starts that holds an address. */
static uint64_t start_of_line(glh_binary *binary, const struct glh_function_code *code,
                              uint64_t address)
{
    uint32_t line = glh_binary_code(binary, address)->line;
    struct glh_operands operands;
    uint64_t start = code->start;
    for (uint64_t at = start, bytes; at < address && (bytes = operands_at(code, at, &operands));
         at += bytes)
        if (glh_binary_code(binary, at)->line != line)
            start = at + bytes;
    return start;
}

struct glh_local_access glh_binary_only_input(glh_binary *binary, uint64_t address)
{
    struct glh_function_code code;
    struct glh_local_access none = {0}, input = {0};
    if (!glh_binary_function(binary, address, &code))
        return none;
    struct glh_operands operands;
    uint64_t written = 0;
    bool has_frame_pointer = false;
    for (uint64_t at = start_of_line(binary, &code, address), bytes; at <= address; at += bytes) {
        bytes = operands_at(&code, at, &operands);
        /* Only unoptimised code, which has a frame pointer, sets all arguments on the call's line.
         */
        bool is_unknown_call =
            bytes && operands.is_call && (at + bytes <= address || !has_frame_pointer);
        if (!bytes || operands.read_registers & ~written || is_unknown_call)
            return none;
        written |= operands.written_registers;
        if (!operands.reads_memory)
            continue;
        struct glh_local_access local = local_in(binary, at, &operands);
        if (!local.variable || (input.variable && local.offset != input.offset))
            return none;
        input = local;
        has_frame_pointer = operands.displacement < 0;
    }
    /* What is wrong may lie behind a pointer. */
    return input.variable && input.variable->type && input.variable->type->kind != GLH_TYPE_POINTER
               ? input
               : none;
}
