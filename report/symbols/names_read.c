#include <jansson.h>
#include <string.h>
#include <zstd.h>

#include "report/symbols/binary/machine.h"
#include "report/symbols/detail.h"
#include "report/symbols/dwarf/dies.h"
#include "report/symbols/names.h"
#include "report/symbols/naming/allocation.h"

enum { MAX_NAMES_BYTES = 512 << 20, MAX_REFERENCE_DEPTH = 8 * GLH_MAX_NESTING };

struct table {
    GVariant *variant;
    const uint64_t *cells;
    size_t width, rows;
    const void **decoded;
};

/* Rows are decoded when first needed: the ranks of a job mostly repeat one another. */
struct reader {
    glh_symbols *symbols;
    struct table tables[GLH_NAMES_TABLES];
    const char *texts;
    size_t text_bytes;
    int depth;
};

/* Has no cells if its place was out of range. */
struct row {
    const uint64_t *cells;
    size_t width;
};

static struct row row_at(const struct reader *reader, enum glh_names_table which, uint64_t place)
{
    const struct table *table = &reader->tables[which];
    return place - 1 < table->rows
               ? (struct row){table->cells + (place - 1) * table->width, table->width}
               : (struct row){0};
}

static uint64_t cell(struct row row, size_t index)
{
    return index < row.width ? row.cells[index] : 0;
}

static const void *item(struct reader *reader, enum glh_names_table table, uint64_t place);

static const char *text_in(const struct reader *reader, struct row row)
{
    return row.width && cell(row, 0) < reader->text_bytes ? reader->texts + cell(row, 0) : NULL;
}

static const char *optional_text(struct reader *reader, uint64_t place)
{
    return item(reader, GLH_NAMED_STRINGS, place);
}

static const char *text(struct reader *reader, uint64_t place)
{
    return optional_text(reader, place) ?: g_intern_static_string("?");
}

static const void *read_string(struct reader *reader, struct row row)
{
    return g_intern_string(text_in(reader, row));
}

static const void *read_type(struct reader *reader, struct row row)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct glh_member));
    for (size_t i = 0; i < MIN(cell(row, 7), reader->tables[GLH_NAMED_MEMBERS].rows); i++) {
        struct row at = row_at(reader, GLH_NAMED_MEMBERS, cell(row, 6) + i);
        struct glh_member member = {optional_text(reader, cell(at, 0)),
                                    item(reader, GLH_NAMED_TYPES, cell(at, 1)),
                                    cell(at, 2),
                                    cell(at, 3),
                                    cell(at, 4),
                                    cell(at, 5),
                                    cell(at, 6)};
        if (member.type)
            g_array_append_val(members, member);
    }
    uint64_t language = cell(row, 4) ? GLH_FORTRAN : cell(row, 8);
    struct glh_type draft = {MIN(cell(row, 0), GLH_TYPE_ARRAY),
                             text(reader, cell(row, 1)),
                             cell(row, 2),
                             (void *)members->data,
                             members->len,
                             item(reader, GLH_NAMED_TYPES, cell(row, 3)),
                             language < GLH_LANGUAGE_COUNT ? language : GLH_C,
                             cell(row, 5)};
    return glh_type_intern(reader->symbols->symbolizer, &draft);
}

static struct glh_location location_in(struct reader *reader, struct row row)
{
    return (struct glh_location){optional_text(reader, cell(row, 0)),
                                 optional_text(reader, cell(row, 1)),
                                 cell(row, 2),
                                 cell(row, 3),
                                 optional_text(reader, cell(row, 4)),
                                 cell(row, 5),
                                 cell(row, 6),
                                 item(reader, GLH_NAMED_LOCATIONS, cell(row, 7)),
                                 optional_text(reader, cell(row, 8))};
}

static const void *read_location(struct reader *reader, struct row row)
{
    struct glh_location location = location_in(reader, row);
    location.function = text(reader, cell(row, 0));
    return glh_keep(reader->symbols->symbolizer, &location, sizeof location);
}

static const void *read_variable(struct reader *reader, struct row row)
{
    struct glh_variable variable = {
        text(reader, cell(row, 0)),
        text(reader, cell(row, 1)),
        cell(row, 2),
        cell(row, 3),
        cell(row, 4),
        item(reader, GLH_NAMED_TYPES, cell(row, 5)),
        location_in(reader, row_at(reader, GLH_NAMED_LOCATIONS, cell(row, 6)))};
    return glh_keep(reader->symbols->symbolizer, &variable, sizeof variable);
}

static const void *read_allocation(struct reader *reader, struct row row)
{
    struct glh_allocation draft = {text(reader, cell(row, 0)),
                                   text(reader, cell(row, 1)),
                                   cell(row, 2),
                                   item(reader, GLH_NAMED_LOCATIONS, cell(row, 3)),
                                   item(reader, GLH_NAMED_TYPES, cell(row, 4)),
                                   cell(row, 5),
                                   cell(row, 6),
                                   cell(row, 7),
                                   {MIN(cell(row, 8), GLH_CERTAIN),
                                    optional_text(reader, cell(row, 9)),
                                    optional_text(reader, cell(row, 10))}};
    return glh_allocation_intern(reader->symbols->symbolizer, &draft);
}

/* NULL for a place that is out of range, or that a damaged row leads back to. */
static const void *item(struct reader *reader, enum glh_names_table table, uint64_t place)
{
    static const void *(*const readers[])(struct reader *, struct row) = {
        read_string, read_type, read_location, read_variable, read_allocation};
    struct row row = row_at(reader, table, place);
    if (!row.width || reader->depth > MAX_REFERENCE_DEPTH)
        return NULL;
    const void **decoded = &reader->tables[table].decoded[place - 1];
    if (!*decoded) {
        *decoded = reader;
        reader->depth++;
        *decoded = readers[table](reader, row);
        reader->depth--;
    }
    return *decoded == reader ? NULL : *decoded;
}

/* Names from before the detail was stored show by their lines whether there was debug data. */
static uint64_t infer_detail(const struct reader *reader, const glh_binary *binary, uint64_t id)
{
    bool has_lines = glh_is_runtime(binary);
    for (size_t place = 1; !has_lines && place <= reader->tables[GLH_NAMED_CODE].rows; place++) {
        struct row entry = row_at(reader, GLH_NAMED_CODE, place);
        has_lines =
            cell(entry, 0) == id && cell(row_at(reader, GLH_NAMED_LOCATIONS, cell(entry, 1)), 1);
    }
    return GLH_WAS_SOUGHT | GLH_HAS_CODE | (has_lines ? GLH_HAS_DEBUG_DATA : 0);
}

static void read_module(struct reader *reader, glh_binary *binary, struct row row)
{
    binary->built_ns = cell(row, 1) ?: binary->built_ns;
    glh_symbols_offer_packed(reader->symbols, binary,
                             row.width > 2 ? cell(row, 2)
                                           : infer_detail(reader, binary, cell(row, 0)));
}

static void read_code(struct reader *reader, glh_binary *binary, struct row entry)
{
    uint64_t place = cell(entry, 1);
    struct row row = row_at(reader, GLH_NAMED_LOCATIONS, place);
    void *address = GSIZE_TO_POINTER(cell(row, 5));
    const struct glh_location *known = g_hash_table_lookup(binary->locations, address);
    if (!known || (!known->file && cell(row, 1))) {
        g_hash_table_insert(binary->locations, address,
                            (void *)item(reader, GLH_NAMED_LOCATIONS, place));
        return;
    }
    /* Sites then are the locations that another recording gave, and are not kept again. */
    for (; known && row.width; known = known->caller) {
        reader->tables[GLH_NAMED_LOCATIONS].decoded[place - 1] = known;
        place = cell(row, 7);
        row = row_at(reader, GLH_NAMED_LOCATIONS, place);
    }
}

static void read_span(struct reader *reader, glh_binary *binary, struct row row)
{
    struct glh_variable_span span = {cell(row, 1), cell(row, 2), cell(row, 3)};
    const struct glh_variable_span *known = glh_binary_span(binary, span.space, span.start);
    if (known && known->end >= span.end)
        return;
    span.variable = item(reader, GLH_NAMED_VARIABLES, cell(row, 4));
    if (span.variable)
        glh_binary_add_span(binary, &span);
}

static void read_note(struct reader *reader, glh_binary *binary, struct row row)
{
    const char *json = text_in(reader, row_at(reader, GLH_NAMED_STRINGS, cell(row, 2)));
    json_t *note = json ? json_loads(json, JSON_DECODE_ANY, NULL) : NULL;
    if (note)
        glh_binary_remember(binary, cell(row, 1), note);
}

static void read_access(struct reader *reader, glh_binary *binary, struct row row)
{
    struct glh_typed_access access = {item(reader, GLH_NAMED_TYPES, cell(row, 2)),
                                      cell(row, 3),
                                      cell(row, 4),
                                      item(reader, GLH_NAMED_VARIABLES, cell(row, 5)),
                                      (int)MIN(cell(row, 6), GLH_STEP_ARGUMENTS),
                                      text(reader, cell(row, 7)),
                                      text(reader, cell(row, 8))};
    g_hash_table_insert(glh_packed_accesses(binary), GSIZE_TO_POINTER(cell(row, 1)),
                        glh_keep(binary->symbolizer, &access, sizeof access));
}

/* For a table whose rows start with a module. */
static void read_each(struct reader *reader, enum glh_names_table table,
                      void (*read)(struct reader *, glh_binary *, struct row))
{
    for (size_t place = 1; place <= reader->tables[table].rows; place++) {
        struct row row = row_at(reader, table, place);
        glh_binary *binary = glh_symbols_binary(reader->symbols, cell(row, 0));
        if (binary && !g_hash_table_contains(reader->symbols->reread, binary->path))
            read(reader, binary, row);
    }
}

static void read_answers(struct reader *reader)
{
    glh_symbols *symbols = reader->symbols;
    read_each(reader, GLH_NAMED_MODULES, read_module);
    read_each(reader, GLH_NAMED_CODE, read_code);
    read_each(reader, GLH_NAMED_SPANS, read_span);
    read_each(reader, GLH_NAMED_NOTES, read_note);
    read_each(reader, GLH_NAMED_ACCESSES, read_access);
    symbols->allocations = g_hash_table_new(NULL, NULL);
    for (size_t place = 1; place <= reader->tables[GLH_NAMED_OWNERS].rows; place++) {
        struct row row = row_at(reader, GLH_NAMED_OWNERS, place);
        g_hash_table_insert(symbols->allocations, GUINT_TO_POINTER(cell(row, 0)),
                            (void *)item(reader, GLH_NAMED_ALLOCATIONS, cell(row, 1)));
    }
    if (g_hash_table_size(symbols->reread))
        return;
    symbols->packed_warnings = g_ptr_array_new();
    for (size_t place = 1; place <= reader->tables[GLH_NAMED_WARNINGS].rows; place++)
        g_ptr_array_add(symbols->packed_warnings,
                        (char *)text(reader, cell(row_at(reader, GLH_NAMED_WARNINGS, place), 0)));
}

static struct table open_table(GVariant *tables, enum glh_names_table which)
{
    struct table table = {0};
    uint32_t width = 0;
    size_t count = 0;
    GVariantIter each;
    const char *key = "";
    g_variant_iter_init(&each, tables);
    while (!table.variant && g_variant_iter_next(&each, "{&s(u@at)}", &key, &width, &table.variant))
        if (!width || strcmp(key, glh_names_key(which)) != 0)
            g_clear_pointer(&table.variant, g_variant_unref);
    if (!table.variant)
        return table;
    table.cells = g_variant_get_fixed_array(table.variant, &count, sizeof *table.cells);
    table.width = width;
    table.rows = count / width;
    table.decoded = g_new0(const void *, table.rows);
    return table;
}

static GVariant *inflate_names(GBytes *bytes)
{
    size_t available = 0;
    const void *packed = g_bytes_get_data(bytes, &available);
    size_t frame = ZSTD_findFrameCompressedSize(packed, available); /* the chunk is padded */
    unsigned long long length = ZSTD_getFrameContentSize(packed, available);
    if (ZSTD_isError(frame) || length > MAX_NAMES_BYTES)
        return NULL;
    void *data = g_malloc(length);
    g_autoptr(GBytes) plain = g_bytes_new_take(data, length);
    if (ZSTD_decompress(data, length, packed, frame) != length)
        return NULL;
    return g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(GLH_NAMES_VARIANT), plain, FALSE));
}

bool glh_names_read(glh_symbols *symbols, GBytes *bytes)
{
    g_autoptr(GVariant) names = inflate_names(bytes), texts = NULL, tables = NULL;
    struct reader reader = {symbols};
    uint32_t version = 0;
    if (!names)
        return false;
    g_variant_get(names, "(u@ay@a{s(uat)})", &version, &texts, &tables);
    reader.texts = g_variant_get_fixed_array(texts, &reader.text_bytes, 1);
    if (version != GLH_NAMES_VERSION || (reader.text_bytes && reader.texts[reader.text_bytes - 1]))
        return false;
    for (size_t i = 0; i < GLH_NAMES_TABLES; i++)
        reader.tables[i] = open_table(tables, i);
    read_answers(&reader);
    for (size_t i = 0; i < GLH_NAMES_TABLES; i++) {
        g_free(reader.tables[i].decoded);
        g_clear_pointer(&reader.tables[i].variant, g_variant_unref);
    }
    return true;
}
