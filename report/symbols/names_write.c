#include <jansson.h>
#include <string.h>
#include <zstd.h>

#include "report/symbols/names.h"
#include "report/symbols/session.h"

struct writer {
    json_t *tables[GLH_NAMES_TABLES];
    GHashTable *places; /* of what was written, by its pointer */
};

static json_t *numbers(size_t count, const uint64_t *cells)
{
    json_t *row = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(row, json_integer((json_int_t)cells[i]));
    return row;
}

#define ROW(...)                                                                                   \
    numbers(sizeof(uint64_t[]){__VA_ARGS__} / sizeof(uint64_t), (uint64_t[]){__VA_ARGS__})

static uint64_t place_of(const struct writer *writer, const void *item)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(writer->places, item));
}

static uint64_t add(struct writer *writer, enum glh_names_table table, const void *item,
                    json_t *record)
{
    json_array_append_new(writer->tables[table], record);
    size_t place = json_array_size(writer->tables[table]);
    g_hash_table_insert(writer->places, (void *)item, GSIZE_TO_POINTER(place));
    return place;
}

static uint64_t string(struct writer *writer, const char *text)
{
    if (!text || place_of(writer, text))
        return place_of(writer, text);
    g_autofree char *escaped = g_strescape(text, NULL);
    return add(writer, GLH_STRINGS, text, json_string(escaped));
}

static uint64_t type(struct writer *writer, const struct glh_type *item)
{
    if (!item || place_of(writer, item))
        return place_of(writer, item);
    json_t *members = json_array();
    for (const struct glh_member *at = item->members; at < item->members + item->member_count; at++)
        json_array_append_new(members,
                              ROW(string(writer, at->name), type(writer, at->type), at->offset,
                                  at->bytes, at->bit_offset, at->bits, at->is_base));
    json_t *record = ROW(item->kind, string(writer, item->name), item->bytes,
                         type(writer, item->element), item->is_fortran, item->is_open_ended);
    json_array_append_new(record, members);
    return add(writer, GLH_TYPES, item, record);
}

static uint64_t location(struct writer *writer, const struct glh_location *item)
{
    if (!item || place_of(writer, item))
        return place_of(writer, item);
    return add(writer, GLH_LOCATIONS, item,
               ROW(string(writer, item->function), string(writer, item->file), item->line,
                   item->column, string(writer, item->module), item->address, item->is_system,
                   location(writer, item->caller)));
}

static uint64_t variable(struct writer *writer, const struct glh_variable *item)
{
    return place_of(writer, item)
               ?: add(writer, GLH_VARIABLES, item,
                      ROW(string(writer, item->key), string(writer, item->name), item->is_named,
                          item->start, item->bytes, type(writer, item->type),
                          location(writer, &item->declared)));
}

static uint64_t allocation(struct writer *writer, const struct glh_allocation *item)
{
    return place_of(writer, item)
               ?: add(writer, GLH_ALLOCATIONS, item,
                      ROW(string(writer, item->key), string(writer, item->name), item->is_named,
                          location(writer, item->site), type(writer, item->type),
                          item->first_element, item->is_header));
}

static json_t *module_record(struct writer *writer, uint32_t id, glh_binary *binary)
{
    json_t *record = ROW(id, binary->built_ns), *code = json_array(), *spans = json_array(),
           *notes = json_array();
    GHashTableIter each;
    void *address, *value;
    for (g_hash_table_iter_init(&each, binary->locations);
         g_hash_table_iter_next(&each, NULL, &value);)
        json_array_append_new(code, json_integer((json_int_t)location(writer, value)));
    for (GTreeNode *node = g_tree_node_first(binary->spans); node; node = g_tree_node_next(node)) {
        const struct glh_span *span = g_tree_node_value(node);
        json_array_append_new(
            spans, ROW(span->space, span->start, span->end, variable(writer, span->variable)));
    }
    for (g_hash_table_iter_init(&each, binary->notes);
         g_hash_table_iter_next(&each, &address, &value);)
        json_array_append_new(notes,
                              json_pack("[IO]", (json_int_t)GPOINTER_TO_SIZE(address), value));
    json_array_append_new(record, code);
    json_array_append_new(record, spans);
    json_array_append_new(record, notes);
    return record;
}

static json_t *document(struct writer *writer, glh_symbols *symbols)
{
    json_t *modules = json_array(), *owners = json_array(), *warnings = json_array();
    GLH_EACH (struct glh_module, module, symbols->recording->modules) {
        glh_binary *binary = g_hash_table_lookup(symbols->binaries, GUINT_TO_POINTER(module->id));
        if (binary)
            json_array_append_new(modules, module_record(writer, module->id, binary));
    }
    GLH_EACH (struct glh_owner, owner, symbols->recording->owners) {
        json_array_append_new(owners, json_integer(owner->id));
        json_array_append_new(owners, json_integer((json_int_t)allocation(
                                          writer, glh_symbols_allocation(symbols, owner->id))));
    }
    g_autoptr(GPtrArray) sentences = glh_symbols_warnings(symbols);
    GLH_EACH_POINTER (char, sentence, sentences)
        json_array_append_new(warnings, json_integer((json_int_t)string(writer, sentence)));
    return json_pack("{si so so so}", "version", GLH_NAMES_VERSION, "modules", modules, "owners",
                     owners, "warnings", warnings);
}

GBytes *glh_names_write(glh_symbols *symbols)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    struct writer writer = {.places = places};
    for (size_t i = 0; i < GLH_NAMES_TABLES; i++)
        writer.tables[i] = json_array();
    json_auto_t *root = document(&writer, symbols);
    for (size_t i = 0; i < GLH_NAMES_TABLES; i++)
        json_object_set_new(root, glh_names_key(i), writer.tables[i]);
    g_autofree char *text = json_dumps(root, JSON_COMPACT);
    size_t length = strlen(text), room = ZSTD_compressBound(length);
    void *packed = g_malloc(room);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t bytes = ZSTD_compress2(context, packed, room, text, length);
    ZSTD_freeCCtx(context);
    return g_bytes_new_take(packed, ZSTD_isError(bytes) ? 0 : bytes);
}
