#include <jansson.h>
#include <string.h>
#include <zstd.h>

#include "report/symbols/detail.h"
#include "report/symbols/names.h"
#include "report/symbols/symbols.h"

struct writer {
    GArray *cells[GLH_NAMES_TABLES];
    uint32_t widths[GLH_NAMES_TABLES];
    GString *texts;
    GHashTable *places; /* of what was written, by its pointer */
};

static uint64_t place_of(const struct writer *writer, const void *item)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(writer->places, item));
}

/* `item` may be NULL if nothing will refer to the row. */
static uint64_t add_row(struct writer *writer, enum glh_names_table table, const void *item,
                        size_t width, const uint64_t *cells)
{
    g_array_append_vals(writer->cells[table], cells, width);
    writer->widths[table] = width;
    size_t place = writer->cells[table]->len / width;
    if (item)
        g_hash_table_insert(writer->places, (void *)item, GSIZE_TO_POINTER(place));
    return place;
}

#define ADD(writer, table, item, ...)                                                              \
    add_row(writer, table, item, sizeof(uint64_t[]){__VA_ARGS__} / sizeof(uint64_t),               \
            (uint64_t[]){__VA_ARGS__})

static uint64_t add_text(struct writer *writer, const void *item, const char *text)
{
    size_t offset = writer->texts->len;
    g_string_append_len(writer->texts, text, (gssize)strlen(text) + 1);
    return ADD(writer, GLH_NAMED_STRINGS, item, offset);
}

static uint64_t string(struct writer *writer, const char *text)
{
    return !text || place_of(writer, text) ? place_of(writer, text) : add_text(writer, text, text);
}

static uint64_t type(struct writer *writer, const struct glh_type *item)
{
    if (!item || place_of(writer, item))
        return place_of(writer, item);
    uint64_t last = 0;
    for (size_t i = 0; i < item->member_count; i++) /* first, so that these members stay together */
        type(writer, item->members[i].type);
    for (size_t i = 0; i < item->member_count; i++) {
        const struct glh_member *at = &item->members[i];
        last =
            ADD(writer, GLH_NAMED_MEMBERS, NULL, string(writer, at->name), type(writer, at->type),
                at->offset, at->bytes, at->bit_offset, at->bits, at->is_base);
    }
    return ADD(writer, GLH_NAMED_TYPES, item, item->kind, string(writer, item->name), item->bytes,
               type(writer, item->element), item->language == GLH_FORTRAN, item->is_open_ended,
               last ? last + 1 - item->member_count : 0, item->member_count, item->language);
}

static uint64_t location(struct writer *writer, const struct glh_location *item)
{
    if (!item || place_of(writer, item))
        return place_of(writer, item);
    return ADD(writer, GLH_NAMED_LOCATIONS, item, string(writer, item->function),
               string(writer, item->file), item->line, item->column, string(writer, item->module),
               item->address, item->is_system, location(writer, item->caller),
               string(writer, item->symbols));
}

static uint64_t variable(struct writer *writer, const struct glh_variable *item)
{
    if (place_of(writer, item))
        return place_of(writer, item);
    return ADD(writer, GLH_NAMED_VARIABLES, item, string(writer, item->key),
               string(writer, item->name), item->is_named, item->start, item->bytes,
               type(writer, item->type), location(writer, &item->declared));
}

static uint64_t allocation(struct writer *writer, const struct glh_allocation *item)
{
    if (place_of(writer, item))
        return place_of(writer, item);
    return ADD(writer, GLH_NAMED_ALLOCATIONS, item, string(writer, item->key),
               string(writer, item->name), item->is_named, location(writer, item->site),
               type(writer, item->type), item->first_element, item->is_header, item->is_pool,
               item->naming.confidence, string(writer, item->naming.reason),
               string(writer, item->naming.aliases));
}

static void add_module(struct writer *writer, glh_symbols *symbols, uint32_t id, glh_binary *binary)
{
    GHashTableIter each;
    void *address, *value;
    ADD(writer, GLH_NAMED_MODULES, NULL, id, binary->built_ns, glh_symbols_detail(symbols, binary));
    for (g_hash_table_iter_init(&each, binary->locations);
         g_hash_table_iter_next(&each, NULL, &value);)
        ADD(writer, GLH_NAMED_CODE, NULL, id, location(writer, value));
    for (GTreeNode *node = g_tree_node_first(binary->spans); node; node = g_tree_node_next(node)) {
        const struct glh_variable_span *span = g_tree_node_value(node);
        ADD(writer, GLH_NAMED_SPANS, NULL, id, span->space, span->start, span->end,
            variable(writer, span->variable));
    }
    for (g_hash_table_iter_init(&each, glh_packed_accesses(binary));
         g_hash_table_iter_next(&each, &address, &value);) {
        const struct glh_typed_access *access = value;
        ADD(writer, GLH_NAMED_ACCESSES, NULL, id, GPOINTER_TO_SIZE(address),
            type(writer, access->type), access->offset, access->is_indexed,
            access->through ? variable(writer, access->through) : 0, access->argument,
            string(writer, access->function), string(writer, access->callee));
    }
    for (g_hash_table_iter_init(&each, binary->notes);
         g_hash_table_iter_next(&each, &address, &value);) {
        g_autofree char *note = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
        if (note)
            ADD(writer, GLH_NAMED_NOTES, NULL, id, GPOINTER_TO_SIZE(address),
                add_text(writer, NULL, note));
    }
}

static void add_answers(struct writer *writer, glh_symbols *symbols)
{
    GLH_EACH (struct glh_module, module, symbols->recording->modules) {
        glh_binary *binary = g_hash_table_lookup(symbols->binaries, GUINT_TO_POINTER(module->id));
        if (binary)
            add_module(writer, symbols, module->id, binary);
    }
    GLH_EACH (struct glh_owner, owner, symbols->recording->owners)
        ADD(writer, GLH_NAMED_OWNERS, NULL, owner->id,
            allocation(writer, glh_symbols_allocation(symbols, owner->id)));
    g_autoptr(GPtrArray) sentences = glh_symbols_warnings(symbols);
    GLH_EACH_POINTER (char, sentence, sentences)
        ADD(writer, GLH_NAMED_WARNINGS, NULL, string(writer, sentence));
}

static GVariant *serialise(const struct writer *writer)
{
    GVariantBuilder tables;
    g_variant_builder_init(&tables, G_VARIANT_TYPE("a{s(uat)}"));
    for (size_t i = 0; i < GLH_NAMES_TABLES; i++)
        g_variant_builder_add(&tables, "{s(u@at)}", glh_names_key(i), writer->widths[i],
                              g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64,
                                                        writer->cells[i]->data,
                                                        writer->cells[i]->len, sizeof(uint64_t)));
    GVariant *texts =
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, writer->texts->str, writer->texts->len, 1);
    return g_variant_ref_sink(g_variant_new("(u@aya{s(uat)})", GLH_NAMES_VERSION, texts, &tables));
}

static GBytes *compress_names(GVariant *names)
{
    size_t length = g_variant_get_size(names), room = ZSTD_compressBound(length);
    void *packed = g_malloc(room);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t bytes = ZSTD_compress2(context, packed, room, g_variant_get_data(names), length);
    ZSTD_freeCCtx(context);
    return g_bytes_new_take(packed, ZSTD_isError(bytes) ? 0 : bytes);
}

GBytes *glh_names_write(glh_symbols *symbols)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) texts = g_string_new("");
    struct writer writer = {.texts = texts, .places = places};
    for (size_t i = 0; i < GLH_NAMES_TABLES; i++)
        writer.cells[i] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    add_answers(&writer, symbols);
    g_autoptr(GVariant) names = serialise(&writer);
    for (size_t i = 0; i < GLH_NAMES_TABLES; i++)
        g_array_unref(writer.cells[i]);
    return compress_names(names);
}
