#include "report/symbols/binary/modules.h"

#include "report/symbols/binary/mounts.h"

glh_binary *glh_symbols_binary(glh_symbols *symbols, uint32_t id)
{
    glh_binary *binary = g_hash_table_lookup(symbols->binaries, GUINT_TO_POINTER(id));
    const struct glh_module *module = binary ? NULL : glh_recording_module(symbols->recording, id);
    if (module) {
        const char *path = glh_recording_string(symbols->recording, module->path);
        binary = glh_symbolizer_binary(symbols->symbolizer, path && *path ? path : "unknown",
                                       module, symbols->recording->path ?: ".");
        if (binary->state == GLH_UNOPENED && !binary->outer_path)
            binary->outer_path = glh_path_outside(symbols->recording, binary->path);
        g_hash_table_insert(symbols->binaries, GUINT_TO_POINTER(id), binary);
    }
    return binary;
}

glh_binary *glh_symbols_locate(glh_symbols *symbols, uint32_t id, uint64_t *address)
{
    const struct glh_module *module = glh_recording_module(symbols->recording, id);
    if (module)
        *address -= module->bias;
    return glh_symbols_binary(symbols, id);
}
