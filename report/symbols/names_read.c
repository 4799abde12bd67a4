#include <jansson.h>
#include <zstd.h>

#include "report/symbols/dies.h"
#include "report/symbols/names.h"
#include "report/symbols/session.h"

enum { MAX_NAMES_BYTES = 256 << 20 };

/* Records are decoded when first needed: the ranks of a job mostly repeat one another. */
struct reader {
    glh_symbolizer *symbolizer;
    json_t *tables[GLH_NAMES_TABLES];
    const void **decoded[GLH_NAMES_TABLES];
    int depth;
};

static int64_t cell(json_t *record, size_t index)
{
    return json_integer_value(json_array_get(record, index));
}

static const void *item(struct reader *reader, enum glh_names_table table, uint64_t place);

static const char *text_or(struct reader *reader, uint64_t place, const char *otherwise)
{
    return item(reader, GLH_STRINGS, place) ?: g_intern_static_string(otherwise);
}

static const void *read_string(struct reader *reader G_GNUC_UNUSED, json_t *record)
{
    g_autofree char *text =
        json_is_string(record) ? g_strcompress(json_string_value(record)) : NULL;
    return g_intern_string(text);
}

static const void *read_type(struct reader *reader, json_t *record)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct glh_member));
    json_t *rows = json_array_get(record, 6);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        struct glh_member member = {item(reader, GLH_STRINGS, cell(row, 0)),
                                    item(reader, GLH_TYPES, cell(row, 1)),
                                    cell(row, 2),
                                    cell(row, 3),
                                    cell(row, 4),
                                    cell(row, 5),
                                    cell(row, 6)};
        if (member.type)
            g_array_append_val(members, member);
    }
    struct glh_type draft = {CLAMP(cell(record, 0), 0, GLH_TYPE_ARRAY),
                             text_or(reader, cell(record, 1), "?"),
                             cell(record, 2),
                             (void *)members->data,
                             members->len,
                             item(reader, GLH_TYPES, cell(record, 3)),
                             cell(record, 4),
                             cell(record, 5)};
    return glh_type_intern(reader->symbolizer, &draft);
}

static struct glh_location location_in(struct reader *reader, json_t *record)
{
    return (struct glh_location){item(reader, GLH_STRINGS, cell(record, 0)),
                                 item(reader, GLH_STRINGS, cell(record, 1)),
                                 cell(record, 2),
                                 cell(record, 3),
                                 item(reader, GLH_STRINGS, cell(record, 4)),
                                 cell(record, 5),
                                 cell(record, 6),
                                 item(reader, GLH_LOCATIONS, cell(record, 7))};
}

static const void *read_location(struct reader *reader, json_t *record)
{
    struct glh_location location = location_in(reader, record);
    location.function = text_or(reader, cell(record, 0), "?");
    return glh_keep(reader->symbolizer, &location, sizeof location);
}

static json_t *record_at(struct reader *reader, enum glh_names_table table, uint64_t place)
{
    return json_array_get(reader->tables[table], place - 1);
}

static const void *read_variable(struct reader *reader, json_t *record)
{
    struct glh_variable variable = {
        text_or(reader, cell(record, 0), "?"),
        text_or(reader, cell(record, 1), "?"),
        cell(record, 2),
        cell(record, 3),
        cell(record, 4),
        item(reader, GLH_TYPES, cell(record, 5)),
        location_in(reader, record_at(reader, GLH_LOCATIONS, cell(record, 6)))};
    return glh_keep(reader->symbolizer, &variable, sizeof variable);
}

static const void *read_allocation(struct reader *reader, json_t *record)
{
    struct glh_allocation draft = {text_or(reader, cell(record, 0), "?"),
                                   text_or(reader, cell(record, 1), "?"),
                                   cell(record, 2),
                                   item(reader, GLH_LOCATIONS, cell(record, 3)),
                                   item(reader, GLH_TYPES, cell(record, 4)),
                                   cell(record, 5),
                                   cell(record, 6)};
    return glh_allocation_intern(reader->symbolizer, &draft);
}

/* NULL for a place that is out of range, or that a damaged record leads back to. */
static const void *item(struct reader *reader, enum glh_names_table table, uint64_t place)
{
    static const void *(*const readers[])(struct reader *, json_t *) = {
        read_string, read_type, read_location, read_variable, read_allocation};
    json_t *record = record_at(reader, table, place);
    if (!record || reader->depth > 8 * GLH_MAX_NESTING)
        return NULL;
    const void **decoded = &reader->decoded[table][place - 1];
    if (!*decoded) {
        *decoded = reader;
        reader->depth++;
        *decoded = readers[table](reader, record);
        reader->depth--;
    }
    return *decoded == reader ? NULL : *decoded;
}

static void read_code(struct reader *reader, glh_binary *binary, uint64_t place)
{
    json_t *record = record_at(reader, GLH_LOCATIONS, place);
    void *address = GSIZE_TO_POINTER(cell(record, 5));
    const struct glh_location *known = g_hash_table_lookup(binary->locations, address);
    if (!record)
        return;
    if (!known || (!known->file && cell(record, 1))) {
        g_hash_table_insert(binary->locations, address, (void *)item(reader, GLH_LOCATIONS, place));
        return;
    }
    /* Sites then are the locations that another recording gave, and are not kept again. */
    for (int depth = 0; known && known->file && record && depth < GLH_MAX_DEPTH;
         depth++, known = known->caller) {
        reader->decoded[GLH_LOCATIONS][place - 1] = known;
        place = cell(record, 7);
        record = record_at(reader, GLH_LOCATIONS, place);
    }
}

static void read_span(struct reader *reader, glh_binary *binary, json_t *record)
{
    struct glh_span span = {cell(record, 0), cell(record, 1), cell(record, 2)};
    const struct glh_span *known = glh_binary_span(binary, span.space, span.start);
    if (known && known->end >= span.end)
        return;
    span.variable = item(reader, GLH_VARIABLES, cell(record, 3));
    if (span.variable)
        glh_binary_add_span(binary, &span);
}

static void read_module(struct reader *reader, glh_binary *binary, json_t *record)
{
    json_t *code = json_array_get(record, 2), *spans = json_array_get(record, 3),
           *notes = json_array_get(record, 4);
    binary->built_ns = (uint64_t)cell(record, 1) ?: binary->built_ns;
    for (size_t i = 0; i < json_array_size(code); i++)
        read_code(reader, binary, cell(code, i));
    for (size_t i = 0; i < json_array_size(spans); i++)
        read_span(reader, binary, json_array_get(spans, i));
    for (size_t i = 0; i < json_array_size(notes); i++) {
        json_t *pair = json_array_get(notes, i), *note = json_array_get(pair, 1);
        if (note)
            glh_binary_remember(binary, cell(pair, 0), json_incref(note));
    }
}

static void read_document(struct reader *reader, glh_symbols *symbols, json_t *root)
{
    json_t *modules = json_object_get(root, "modules"), *owners = json_object_get(root, "owners");
    json_t *warnings = json_object_get(root, "warnings");
    for (size_t i = 0; i < json_array_size(modules); i++) {
        json_t *record = json_array_get(modules, i);
        glh_binary *binary = glh_symbols_binary(symbols, cell(record, 0));
        if (binary)
            read_module(reader, binary, record);
    }
    symbols->allocations = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i + 1 < json_array_size(owners); i += 2)
        g_hash_table_insert(symbols->allocations, GUINT_TO_POINTER(cell(owners, i)),
                            (void *)item(reader, GLH_ALLOCATIONS, cell(owners, i + 1)));
    symbols->packed_warnings = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(warnings); i++)
        g_ptr_array_add(symbols->packed_warnings, (char *)text_or(reader, cell(warnings, i), "?"));
}

static json_t *inflate_names(GBytes *bytes)
{
    size_t available = 0;
    const void *packed = g_bytes_get_data(bytes, &available);
    size_t frame = ZSTD_findFrameCompressedSize(packed, available); /* the chunk is padded */
    unsigned long long length = ZSTD_getFrameContentSize(packed, available);
    if (ZSTD_isError(frame) || length > MAX_NAMES_BYTES)
        return NULL;
    g_autofree char *text = g_malloc(length + 1);
    return ZSTD_decompress(text, length, packed, frame) == length
               ? json_loadb(text, length, 0, NULL)
               : NULL;
}

bool glh_names_read(glh_symbols *symbols, GBytes *bytes)
{
    json_auto_t *root = inflate_names(bytes);
    if (json_integer_value(json_object_get(root, "version")) != GLH_NAMES_VERSION)
        return false;
    struct reader reader = {symbols->symbolizer};
    for (size_t i = 0; i < GLH_NAMES_TABLES; i++) {
        reader.tables[i] = json_object_get(root, glh_names_key(i));
        reader.decoded[i] = g_new0(const void *, json_array_size(reader.tables[i]));
    }
    read_document(&reader, symbols, root);
    for (size_t i = 0; i < GLH_NAMES_TABLES; i++)
        g_free(reader.decoded[i]);
    return true;
}
