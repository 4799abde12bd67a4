/* Finds and reads the source files that a profile names. */
#pragma once
#include "report/symbols/symbols.h"

struct glh_source_text {
    char *path;           /* where it was found; NULL if it was not */
    const char *why_not;  /* if not */
    char **lines;         /* valid UTF-8 with no line ends; tabs and other controls are kept */
    uint32_t line_count;  /* 0 if it was not found */
    uint64_t modified_ns; /* since 1970 */
};

/* Where to look for sources that have moved. Each list ends with NULL, or is NULL. */
struct glh_source_search {
    char **folders;     /* each is tried with ever shorter tails of a file's path */
    char **prefix_maps; /* "OLD=NEW" */
};

/* Offers -I and --prefix-map, which fill `search`. */
void glh_source_search_add_options(struct glh_source_search *search, GOptionContext *context);
void glh_source_search_clear(struct glh_source_search *search);

typedef struct glh_sources glh_sources;

/* Borrows `search`. Fails for a folder that is not there, or a map with no '='. */
glh_sources *glh_sources_new(const struct glh_source_search *search, GError **error);
void glh_sources_free(glh_sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_sources, glh_sources_free)

/* Never NULL; borrowed from `sources`, which reads each file once. */
const struct glh_source_text *glh_sources_read(glh_sources *sources, const char *file);

/* A new sentence with the remedy, if a location's file is missing or newer than its binary; else
 * NULL. The location has a file. */
char *glh_sources_doubt(glh_sources *sources, glh_symbolizer *symbolizer,
                        const struct glh_location *location);
