#include "report/analysis/profile/blocks.h"

#include "format/writer.h"
#include "report/symbols/binary/files.h"

enum { SPARE_SLOTS = 256 };

struct glh_block_namer {
    glh_symbolizer *symbolizer;
    struct glh_writer writer;
    GHashTable *modules; /* ids, by path */
    uint32_t frames, owners;
    glh_recording *recording;
    glh_symbols *symbols;
};

glh_block_namer *glh_block_namer_new(glh_symbolizer *symbolizer, size_t count)
{
    glh_block_namer *namer = g_new0(glh_block_namer, 1);
    uint64_t bytes = (count + SPARE_SLOTS) * GLH_SLOT_BYTES;
    namer->symbolizer = symbolizer;
    namer->modules = g_hash_table_new(NULL, NULL);
    glh_writer_init(&namer->writer, g_malloc0(bytes), bytes,
                    g_malloc0(glh_writer_state_bytes(bytes)), 1);
    return namer;
}

void glh_block_namer_free(glh_block_namer *namer)
{
    g_clear_pointer(&namer->symbols, glh_symbols_free);
    g_clear_pointer(&namer->recording, glh_recording_free);
    g_hash_table_unref(namer->modules);
    g_free(namer->writer.slot_states);
    g_free(namer->writer.header);
    g_free(namer);
}

static uint32_t module_of(glh_block_namer *namer, const char *path)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(namer->modules, path));
    if (id || !path)
        return id;
    struct glh_module module = {0};
    struct glh_elf_file file;
    if (glh_elf_open(&file, path))
        glh_elf_identify(&file, &module);
    glh_elf_close(&file);
    module.id = g_hash_table_size(namer->modules) + 1;
    module.path = glh_write_string(&namer->writer, path);
    glh_write(&namer->writer, GLH_CHUNK_MODULES, &module);
    g_hash_table_insert(namer->modules, (char *)path, GUINT_TO_POINTER(module.id));
    return module.id;
}

uint32_t glh_block_namer_add(glh_block_namer *namer, const struct glh_code_address *calls,
                             size_t depth, uint64_t blocks, uint64_t bytes)
{
    uint32_t stack = 0;
    for (size_t i = 0; i < MIN(depth, GLH_MAX_DEPTH); i++) {
        struct glh_frame frame = {++namer->frames, stack, calls[i].address + 1,
                                  module_of(namer, calls[i].path)};
        glh_write(&namer->writer, GLH_CHUNK_FRAMES, &frame);
        stack = frame.id;
    }
    uint32_t owner = ++namer->owners;
    glh_write(&namer->writer, GLH_CHUNK_OWNERS,
              &(struct glh_owner){owner, stack, 0, GLH_FROM_MALLOC});
    glh_write(&namer->writer, GLH_CHUNK_COUNTERS,
              &(struct glh_owner_counters){owner, .allocations = blocks, .bytes = bytes,
                                           .most_bytes = bytes,
                                           .largest_block = bytes / MAX(blocks, 1)});
    return owner;
}

void glh_block_namer_add_access(glh_block_namer *namer, uint32_t number,
                                struct glh_code_address code, int64_t offset, uint64_t block_bytes)
{
    struct glh_sample sample = {.tid = 1,
                                .period = 1,
                                .instruction = code.address,
                                .block_bytes = block_bytes,
                                .offset = offset,
                                .owner = number,
                                .module = module_of(namer, code.path),
                                .source = GLH_SOURCE_SIM,
                                .target = GLH_TARGET_BLOCK,
                                .recovery = GLH_ADDRESS_EXACT};
    glh_write_sample(&namer->writer, &sample, 1);
}

const struct glh_allocation *glh_block_namer_find(glh_block_namer *namer, uint32_t number)
{
    if (!namer->symbols) {
        g_autoptr(GBytes) bytes =
            g_bytes_new_static(namer->writer.header, namer->writer.header->used_bytes);
        namer->recording = glh_recording_parse(".", bytes, NULL);
        namer->symbols = glh_symbols_new(namer->symbolizer, namer->recording);
    }
    return glh_symbols_allocation(namer->symbols, number);
}
