#include "report/analysis/profile/source.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "util/each.h"
#include "util/error.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
enum { MOST_SOURCE_BYTES = 64 << 20 };

struct glh_sources {
    const struct glh_source_search *search;
    GHashTable *texts; /* by the name in the profile */
};

void glh_source_search_add_options(struct glh_source_search *search, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"source-dir", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &search->folders,
         "Look for sources under DIR too", "DIR"},
        {"prefix-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &search->prefix_maps,
         "Sources that were built under OLD are now under NEW", "OLD=NEW"},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

void glh_source_search_clear(struct glh_source_search *search)
{
    g_clear_pointer(&search->folders, g_strfreev);
    g_clear_pointer(&search->prefix_maps, g_strfreev);
}

static bool check_search(const struct glh_source_search *search, GError **error)
{
    for (char **folder = search->folders; folder && *folder; folder++)
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return glh_fail(error, "-I %s: no such folder; name one that holds sources", *folder);
    for (char **map = search->prefix_maps; map && *map; map++)
        if (!strchr(*map, '='))
            return glh_fail(error, "bad value '%s' for --prefix-map: expected OLD=NEW", *map);
    return true;
}

static void free_text(void *data)
{
    struct glh_source_text *text = data;
    g_free(text->path);
    g_strfreev(text->lines);
    g_free(text);
}

glh_sources *glh_sources_new(const struct glh_source_search *search, GError **error)
{
    if (!check_search(search, error))
        return NULL;
    glh_sources *sources = g_new(glh_sources, 1);
    sources->search = search;
    sources->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text);
    return sources;
}

void glh_sources_free(glh_sources *sources)
{
    g_hash_table_unref(sources->texts);
    g_free(sources);
}

static char *mapped(const char *file, const char *map)
{
    size_t length = strcspn(map, "=");
    const char *new_prefix = map + length + 1;
    while (length && map[length - 1] == '/')
        length--;
    if (strncmp(file, map, length) != 0 || file[length] != '/')
        return NULL;
    return g_build_filename(*new_prefix ? new_prefix : ".", file + length, NULL);
}

/* A map says just where a file is, whereas -I can match a namesake, so that comes last. */
static GPtrArray *places_of(const struct glh_source_search *search, const char *file)
{
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    for (char **map = search->prefix_maps; map && *map; map++) {
        char *place = mapped(file, *map);
        if (place)
            g_ptr_array_add(places, place);
    }
    g_ptr_array_add(places, g_strdup(file));
    for (const char *tail = file; tail && *tail; tail = strchr(tail + 1, '/'))
        for (char **folder = search->folders; folder && *folder; folder++)
            g_ptr_array_add(places, g_build_filename(*folder, tail, NULL));
    return places;
}

/* Lines end as they do for a compiler, so that their numbers agree with the line table. */
static char **split_lines(const char *bytes, size_t length)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)length);
    GPtrArray *lines = g_ptr_array_new();
    const char *at =
        valid + (g_str_has_prefix(valid, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    while (*at) {
        const char *end = at + strcspn(at, "\r\n");
        g_ptr_array_add(lines, g_strndup(at, end - at));
        at = end + (end[0] == '\r' && end[1] == '\n') + (*end != '\0');
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, false);
}

/* A recording is foreign input, and may name a device or a pipe. */
static void read_text(struct glh_source_text *text, const char *path)
{
    struct stat file;
    g_autofree char *bytes = NULL;
    size_t length;
    if (stat(path, &file) != 0) {
        if (errno == EACCES)
            text->why_not = "not readable";
    } else if (!S_ISREG(file.st_mode)) {
        text->why_not = "not a regular file";
    } else if (file.st_size > MOST_SOURCE_BYTES) {
        text->why_not = "larger than 64 MiB";
    } else if (!file.st_size) {
        text->why_not = "empty";
    } else if (!g_file_get_contents(path, &bytes, &length, NULL)) {
        text->why_not = "not readable";
    } else {
        *text = (struct glh_source_text){
            .path = g_strdup(path),
            .lines = split_lines(bytes, length),
            .modified_ns = file.st_mtim.tv_sec * UINT64_C(1000000000) + file.st_mtim.tv_nsec,
        };
        text->line_count = g_strv_length(text->lines);
    }
}

const struct glh_source_text *glh_sources_read(glh_sources *sources, const char *file)
{
    struct glh_source_text *text = g_hash_table_lookup(sources->texts, file);
    if (text)
        return text;
    text = g_new0(struct glh_source_text, 1);
    text->why_not = "not found";
    g_autoptr(GPtrArray) places = places_of(sources->search, file);
    GLH_EACH_POINTER (char, place, places)
        if (!text->path)
            read_text(text, place);
    g_hash_table_insert(sources->texts, g_strdup(file), text);
    return text;
}

char *glh_sources_doubt(glh_sources *sources, glh_symbolizer *symbolizer,
                        const struct glh_location *location)
{
    const struct glh_source_text *text = glh_sources_read(sources, location->file);
    if (!text->path)
        return g_strdup_printf(
            "The source is %s; if it has moved, give -I DIR or --prefix-map=OLD=NEW.",
            text->why_not);
    uint64_t built_ns = glh_symbolizer_built_ns(symbolizer, location);
    if (built_ns && text->modified_ns > built_ns)
        return g_strdup("The source is newer than the binary, so its lines may have moved; rebuild "
                        "and record again.");
    if (location->line > text->line_count)
        return g_strdup(
            "The source is shorter than the one that was compiled; rebuild and record again.");
    return NULL;
}
