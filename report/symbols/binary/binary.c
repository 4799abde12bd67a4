#include "report/symbols/binary/binary.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

static void release_note(void *note)
{
    json_decref(note);
}

static void free_binary(void *pointer)
{
    glh_binary *binary = pointer;
    g_hash_table_unref(binary->locations);
    g_hash_table_unref(binary->notes);
    g_tree_unref(binary->spans);
    g_datalist_clear(&binary->caches);
    if (binary->state != GLH_UNOPENED)
        glh_image_clear(&binary->image);
    g_free(binary);
}

glh_symbolizer *glh_symbolizer_new(void)
{
    glh_symbolizer *symbolizer = g_new0(glh_symbolizer, 1);
    symbolizer->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_binary);
    symbolizer->types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    symbolizer->sources =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    symbolizer->allocations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    symbolizer->unnamed = g_hash_table_new(NULL, NULL);
    symbolizer->search = glh_search_new();
    symbolizer->kept = g_ptr_array_new_with_free_func(g_free);
    return symbolizer;
}

void glh_symbolizer_free(glh_symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    g_hash_table_unref(symbolizer->binaries);
    g_hash_table_unref(symbolizer->types);
    g_hash_table_unref(symbolizer->sources);
    g_hash_table_unref(symbolizer->allocations);
    g_hash_table_unref(symbolizer->unnamed);
    glh_search_free(symbolizer->search);
    g_ptr_array_unref(symbolizer->kept);
    g_free(symbolizer);
}

void *glh_keep_new(glh_symbolizer *symbolizer, size_t bytes)
{
    void *memory = g_malloc0(bytes);
    g_ptr_array_add(symbolizer->kept, memory);
    return memory;
}

void *glh_keep(glh_symbolizer *symbolizer, const void *data, size_t bytes)
{
    return bytes ? memcpy(glh_keep_new(symbolizer, bytes), data, bytes) : NULL;
}

const char *glh_intern(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

static int span_order(const void *left, const void *right)
{
    const struct glh_variable_span *a = left, *b = right;
    return a->space != b->space ? GLH_ORDER(a->space, b->space) : GLH_ORDER(a->start, b->start);
}

static glh_binary *new_binary(glh_symbolizer *symbolizer, const char *path,
                              const struct glh_module *identity)
{
    g_autofree char *name = g_path_get_basename(path);
    glh_binary *binary = g_new0(glh_binary, 1);
    *binary = (glh_binary){
        .symbolizer = symbolizer,
        .path = g_intern_string(path),
        .name = g_intern_string(name),
        .identity = *identity,
        .built_ns = identity->modified_ns,
        .locations = g_hash_table_new(NULL, NULL),
        .notes = g_hash_table_new_full(NULL, NULL, NULL, release_note),
        .spans = g_tree_new(span_order),
    };
    return binary;
}

glh_binary *glh_symbolizer_binary(glh_symbolizer *symbolizer, const char *path,
                                  const struct glh_module *identity, const char *recording_path)
{
    g_autofree char *key = glh_build_id_text(identity);
    glh_binary *binary = g_hash_table_lookup(symbolizer->binaries, key);
    /* A copy elsewhere may be there, or unstripped, where the first was not. */
    if (!*key || (binary && strcmp(binary->path, path) != 0 && !binary->debug)) {
        g_autofree char *id = key;
        key = g_strdup_printf("%s %" PRIu64 " %" PRIu64 " %s", id, identity->file_bytes,
                              identity->modified_ns, path);
        binary = g_hash_table_lookup(symbolizer->binaries, key);
    }
    if (!binary) {
        g_autofree char *folder = g_path_get_dirname(recording_path);
        binary = new_binary(symbolizer, path, identity);
        binary->path_by_recording = glh_intern("%s/%s", folder, binary->name);
        glh_search_add_folder_of(symbolizer->search, recording_path);
        if (identity->flags & GLH_MODULE_PROGRAM)
            glh_search_add_folder_of(symbolizer->search, path);
        g_hash_table_insert(symbolizer->binaries, g_steal_pointer(&key), binary);
    }
    return binary;
}

glh_binary *glh_symbolizer_open(glh_symbolizer *symbolizer, const char *path)
{
    struct glh_module identity = {0};
    struct glh_elf_file file;
    if (glh_elf_open(&file, path))
        glh_elf_identify(&file, &identity);
    glh_elf_close(&file);
    return glh_symbolizer_binary(symbolizer, path, &identity, path);
}

const struct glh_image *glh_binary_image(glh_binary *binary)
{
    struct glh_image *image = &binary->image;
    if (binary->state != GLH_UNOPENED)
        return image;
    glh_search *search = binary->symbolizer->search;
    const char *paths[GLH_BINARY_PATHS] = {binary->path, binary->path_by_recording,
                                           binary->outer_path};
    if (glh_find_binary(search, &image->file, paths, &binary->identity)) {
        binary->state = GLH_OPENED;
        binary->built_ns = binary->built_ns ?: image->file.modified_ns;
        paths[2] = image->file.path;
    } else {
        binary->state =
            g_file_test(binary->path, G_FILE_TEST_IS_REGULAR) ? GLH_REBUILT : GLH_MISSING;
    }
    if (!glh_elf_has_dwarf(image->file.elf))
        glh_find_debug_file(search, &image->debug_file, &image->file, paths, &binary->identity);
    glh_image_read(image);
    return image;
}

GHashTable *glh_binary_cache(glh_binary *binary, const char *name, GDestroyNotify free_value)
{
    GHashTable *cache = g_datalist_get_data(&binary->caches, name);
    if (!cache) {
        cache = g_hash_table_new_full(NULL, NULL, NULL, free_value);
        g_datalist_set_data_full(&binary->caches, name, cache, (GDestroyNotify)g_hash_table_unref);
    }
    return cache;
}

uint64_t glh_symbolizer_built_ns(glh_symbolizer *symbolizer, const struct glh_location *location)
{
    GHashTableIter binaries;
    g_hash_table_iter_init(&binaries, symbolizer->binaries);
    uint64_t latest = 0;
    for (void *value; g_hash_table_iter_next(&binaries, NULL, &value);) {
        const glh_binary *binary = value;
        if (binary->path == location->module)
            latest = MAX(latest, binary->built_ns);
    }
    return latest;
}

bool glh_binary_function(glh_binary *binary, uint64_t address, struct glh_function_code *code)
{
    const struct glh_image *image = glh_binary_image(binary);
    struct glh_interval range;
    if (!glh_image_function(image, address, &range))
        return false;
    *code = (struct glh_function_code){
        range.start, range.end, glh_image_bytes(image, range.start, range.end - range.start)};
    return code->bytes;
}

void glh_binary_remember(glh_binary *binary, uint64_t address, json_t *note)
{
    g_hash_table_insert(binary->notes, GSIZE_TO_POINTER(address), note);
}

json_t *glh_binary_recall(glh_binary *binary, uint64_t address)
{
    return g_hash_table_lookup(binary->notes, GSIZE_TO_POINTER(address));
}

const struct glh_variable_span *glh_binary_span(glh_binary *binary, uint64_t space, int64_t offset)
{
    struct glh_variable_span probe = {.space = space, .start = offset};
    GTreeNode *after = g_tree_upper_bound(binary->spans, &probe);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(binary->spans);
    const struct glh_variable_span *span = node ? g_tree_node_value(node) : NULL;
    return span && span->space == space && offset < span->end ? span : NULL;
}

void glh_binary_add_span(glh_binary *binary, const struct glh_variable_span *span)
{
    struct glh_variable_span *known = g_tree_lookup(binary->spans, span);
    if (known && known->end >= span->end)
        return;
    struct glh_variable_span *copy = glh_keep(binary->symbolizer, span, sizeof *span);
    g_tree_replace(binary->spans, copy, copy);
}

const struct glh_type *glh_type_intern(glh_symbolizer *symbolizer, const struct glh_type *draft)
{
    g_autoptr(GString) key = g_string_new("");
    g_string_printf(key, "%d %p %" PRIu64 " %p %d %d", draft->kind, (void *)draft->name,
                    draft->bytes, (void *)draft->element, draft->language, draft->is_open_ended);
    for (size_t i = 0; i < draft->member_count; i++) {
        const struct glh_member *member = &draft->members[i];
        g_string_append_printf(key, ";%p %p %" PRIu64 " %u %u", (void *)member->name,
                               (void *)member->type, member->offset, member->bit_offset,
                               member->bits);
    }
    struct glh_type *type = g_hash_table_lookup(symbolizer->types, key->str);
    if (!type) {
        type = glh_keep(symbolizer, draft, sizeof *draft);
        type->members =
            glh_keep(symbolizer, draft->members, draft->member_count * sizeof *draft->members);
        g_hash_table_insert(symbolizer->types, g_strdup(key->str), type);
    }
    return type;
}
