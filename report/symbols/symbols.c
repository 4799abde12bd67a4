#include "report/symbols/symbols.h"

#include <inttypes.h>
#include <string.h>

#include "format/tables.h"
#include "report/symbols/loops/access.h"
#include "report/symbols/names.h"
#include "report/symbols/naming/owners.h"

static void read_labels(glh_symbols *symbols)
{
    const glh_recording *recording = symbols->recording;
    const struct glh_count_table *table = glh_recording_table(recording, GLH_TABLE_LABELS);
    g_autoptr(GHashTable) by_function = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; table && row < table->row_count; row++) {
        uint64_t function = glh_table_cell(table, row, glh_table_column(table, "function"));
        uint64_t library = glh_table_cell(table, row, glh_table_column(table, "library"));
        struct glh_location label = {
            .function = g_intern_string(glh_recording_string(recording, function)),
            .module = g_intern_string(glh_recording_string(recording, library)),
            .address = glh_table_cell(table, row, glh_table_column(table, "instruction")),
        };
        if (!label.function)
            continue;
        /* Instructions with one label are one row of a report. */
        struct glh_location *shared = g_hash_table_lookup(by_function, label.function);
        if (!shared || shared->module != label.module)
            shared = glh_keep(symbols->symbolizer, &label, sizeof label);
        g_hash_table_insert(by_function, (char *)label.function, shared);
        g_hash_table_insert(symbols->labels, GSIZE_TO_POINTER(label.address), shared);
    }
}

/* Other binaries and the source may be gone by now, so a packed name that was good is kept. */
static void refresh_allocations(glh_symbols *symbols)
{
    g_autoptr(GHashTable) packed = g_steal_pointer(&symbols->allocations);
    GHashTableIter owners;
    g_hash_table_iter_init(&owners, packed);
    for (void *owner, *value; g_hash_table_iter_next(&owners, &owner, &value);) {
        const struct glh_allocation *old = value,
                                    *fresh =
                                        glh_symbols_allocation(symbols, GPOINTER_TO_UINT(owner));
        if (old && (old->is_named || !fresh->is_named) &&
            !(old->site && g_hash_table_contains(symbols->reread, old->site->module)))
            g_hash_table_insert(symbols->allocations, owner, value);
    }
}

bool glh_symbols_need_packing(const glh_symbols *symbols)
{
    return !symbols->recording->names || g_hash_table_size(symbols->reread);
}

glh_symbols *glh_symbols_new(glh_symbolizer *symbolizer, const glh_recording *recording)
{
    glh_symbols *symbols = g_new0(glh_symbols, 1);
    symbols->symbolizer = symbolizer;
    symbols->recording = recording;
    symbols->binaries = g_hash_table_new(NULL, NULL);
    symbols->labels = g_hash_table_new(NULL, NULL);
    symbols->packed_details = g_hash_table_new(NULL, NULL);
    symbols->reread = g_hash_table_new(NULL, NULL);
    read_labels(symbols);
    symbols->has_unreadable_names = recording->names && !glh_names_read(symbols, recording->names);
    if (g_hash_table_size(symbols->reread))
        refresh_allocations(symbols);
    return symbols;
}

void glh_symbols_free(glh_symbols *symbols)
{
    if (!symbols)
        return;
    g_hash_table_unref(symbols->binaries);
    g_hash_table_unref(symbols->labels);
    g_hash_table_unref(symbols->packed_details);
    g_hash_table_unref(symbols->reread);
    g_clear_pointer(&symbols->allocations, g_hash_table_unref);
    g_clear_pointer(&symbols->packed_warnings, g_ptr_array_unref);
    g_free(symbols);
}

const struct glh_location *glh_symbols_code(glh_symbols *symbols, uint32_t module, uint64_t address)
{
    glh_binary *binary = glh_symbols_locate(symbols, module, &address);
    if (binary)
        return glh_binary_code(binary, address);
    struct glh_location *label = g_hash_table_lookup(symbols->labels, GSIZE_TO_POINTER(address));
    if (!label) {
        label = glh_keep_new(symbols->symbolizer, sizeof *label);
        label->function = g_intern_static_string("unknown code");
        label->address = address;
        g_hash_table_insert(symbols->labels, GSIZE_TO_POINTER(address), label);
    }
    return label;
}

const struct glh_location *glh_symbols_frame(glh_symbols *symbols, const struct glh_frame *frame)
{
    return glh_symbols_code(symbols, frame->module, frame->address - 1);
}

const struct glh_allocation *glh_symbols_allocation(glh_symbols *symbols, uint32_t owner)
{
    if (!symbols->allocations)
        symbols->allocations = glh_name_owners(symbols);
    const struct glh_allocation *allocation =
        g_hash_table_lookup(symbols->allocations, GUINT_TO_POINTER(owner));
    if (allocation)
        return allocation;
    const char *name = g_intern_static_string("blocks of unknown origin");
    return glh_allocation_intern(symbols->symbolizer,
                                 &(struct glh_allocation){name, name, .first_element = -1});
}

static const struct glh_variable *unnamed(glh_symbolizer *symbolizer, const char *name)
{
    const char *text = g_intern_static_string(name);
    struct glh_variable *variable = g_hash_table_lookup(symbolizer->unnamed, text);
    if (!variable) {
        variable = glh_keep(symbolizer, &(struct glh_variable){text, text}, sizeof *variable);
        g_hash_table_insert(symbolizer->unnamed, (char *)text, variable);
    }
    return variable;
}

static const struct glh_variable *find_local(glh_symbols *symbols, uint32_t stack, int64_t offset)
{
    const struct glh_frame *frames[GLH_MAX_DEPTH];
    if (!glh_recording_stack(symbols->recording, stack, frames))
        return unnamed(symbols->symbolizer, "stack");
    uint64_t code = frames[0]->address - 1;
    glh_binary *binary = glh_symbols_locate(symbols, frames[0]->module, &code);
    return binary ? glh_binary_local(binary, code, offset) : unnamed(symbols->symbolizer, "stack");
}

const struct glh_variable *glh_symbols_variable(glh_symbols *symbols, enum glh_target target,
                                                uint32_t owner, int64_t offset)
{
    if (target == GLH_TARGET_STACK)
        return find_local(symbols, owner, offset);
    glh_binary *binary =
        offset >= 0 && offset < INT64_MAX ? glh_symbols_binary(symbols, owner) : NULL;
    if (!binary)
        return unnamed(symbols->symbolizer,
                       target == GLH_TARGET_GLOBAL ? "global data" : "thread-local data");
    return (target == GLH_TARGET_GLOBAL ? glh_binary_global : glh_binary_thread_local)(binary,
                                                                                       offset);
}

static void ask_data(glh_symbols *symbols, uint64_t target, uint64_t owner, int64_t offset)
{
    if (target == GLH_TARGET_GLOBAL || target == GLH_TARGET_THREAD_LOCAL ||
        target == GLH_TARGET_STACK)
        glh_symbols_variable(symbols, target, owner, offset);
}

static void ask_table(glh_symbols *symbols, const struct glh_count_table *table)
{
    static const char *const code[][2] = {{"module", "instruction"}, {"callee_module", "callee"}};
    static const char *const data[][3] = {{"target", "owner", "offset"},
                                          {"by_target", "by_owner", "by_offset"}};
    for (size_t i = 0; i < 2; i++) {
        int module = glh_table_column(table, code[i][0]),
            address = glh_table_column(table, code[i][1]);
        int target = glh_table_column(table, data[i][0]),
            owner = glh_table_column(table, data[i][1]);
        int offset = glh_table_column(table, data[i][2]);
        for (size_t row = 0; row < table->row_count; row++) {
            if (module >= 0)
                glh_symbols_code(symbols, glh_table_cell(table, row, module),
                                 glh_table_cell(table, row, address));
            ask_data(symbols, glh_table_cell(table, row, target), glh_table_cell(table, row, owner),
                     (int64_t)glh_table_cell(table, row, offset));
        }
    }
}

GBytes *glh_symbols_pack(glh_symbols *symbols)
{
    const glh_recording *recording = symbols->recording;
    glh_access_read_hot(symbols, recording);
    glh_symbols_allocation(symbols, 0);
    GLH_EACH (struct glh_frame, frame, recording->frames)
        glh_symbols_frame(symbols, frame);
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    GLH_EACH (struct glh_shared_mapping, mapping, recording->mappings)
        g_hash_table_add(shared, GUINT_TO_POINTER(mapping->owner));
    GLH_EACH (struct glh_sample, sample, recording->samples) {
        glh_symbols_code(symbols, sample->module, sample->instruction);
        ask_data(symbols, sample->target, sample->owner, sample->offset);
        if (sample->target == GLH_TARGET_BLOCK &&
            glh_symbols_allocation(symbols, sample->owner)->is_pool)
            glh_symbols_accessed(symbols, sample);
        if (sample->target == GLH_TARGET_UNTAGGED ||
            (sample->target == GLH_TARGET_BLOCK &&
             g_hash_table_contains(shared, GUINT_TO_POINTER(sample->owner))))
            glh_symbols_follow_access(symbols, sample);
    }
    GLH_EACH_POINTER (struct glh_count_table, table, recording->tables)
        ask_table(symbols, table);
    return glh_names_write(symbols);
}
