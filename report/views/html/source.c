/* The text round an object's costliest lines and its site. */
#include "report/views/html/private.h"

enum { MOST_LINES = 24, NEIGHBOURS = 3 };

/* `files` has, for each path, its "problem" and the "text" of its lines by number. */
static void add_text(json_t *files, const glh_profile *profile, const struct glh_location *at,
                     glh_sources *sources)
{
    if (!at || !at->file || !at->line)
        return;
    json_auto_t *path = glh_html_text(at->file);
    json_t *file = json_object_get(files, json_string_value(path));
    if (!file) {
        g_autofree char *problem = glh_sources_doubt(sources, profile->symbolizer, at);
        file = json_pack("{so s{}}", "problem", glh_html_text(problem), "text");
        json_object_set_new(files, json_string_value(path), file);
    }
    const struct glh_source_text *text = glh_sources_read(sources, at->file);
    uint64_t last = at->line <= text->line_count ? MIN(at->line + NEIGHBOURS, text->line_count) : 0;
    for (uint64_t line = MAX(at->line, NEIGHBOURS + 1) - NEIGHBOURS; line <= last; line++) {
        g_autofree char *number = g_strdup_printf("%" G_GUINT64_FORMAT, line);
        json_object_set_new(json_object_get(file, "text"), number,
                            glh_html_text(text->lines[line - 1]));
    }
}

json_t *glh_html_source(const glh_profile *profile, const glh_object *object, glh_sources *sources)
{
    json_t *files = json_object();
    if (!sources)
        return files;
    for (guint i = 0; i < MIN(object->lines->len, MOST_LINES); i++)
        add_text(files, profile, ((struct glh_group *)object->lines->pdata[i])->location, sources);
    add_text(files, profile, object->site, sources);
    return files;
}
