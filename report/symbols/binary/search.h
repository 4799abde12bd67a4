/* Finds the files of a recorded build. A file is used only if it is of that very build. */
#pragma once
#include "report/symbols/binary/files.h"
#include <glib.h>

/* Folders whose files are known by build ID, whatever their names. */
typedef struct glh_search glh_search;
glh_search *glh_search_new(void);
void glh_search_free(glh_search *search);
void glh_search_add_folder_of(glh_search *search, const char *path);

/* Also looks under this folder, which stands for the root of the machine or container that made the
 * recordings, in all later searches. */
void glh_search_under(const char *folder);

/* The recorded path, then others that may be NULL. */
enum { GLH_BINARY_PATHS = 3 };

/* Tries `paths`, then those folders, the debug folders and debuginfod. */
bool glh_find_binary(glh_search *search, struct glh_elf_file *file, const char *const *paths,
                     const struct glh_module *recorded);

/* By the debug link of `program`, which need not be open, at `paths`, or by build ID. */
bool glh_find_debug_file(glh_search *search, struct glh_elf_file *debug,
                         const struct glh_elf_file *program, const char *const *paths,
                         const struct glh_module *recorded);

/* Where a file may be that `referrer` names by `link`, with the paths for `build` if it is not
 * NULL. `link` may be NULL. */
GPtrArray *glh_linked_paths(const char *referrer, const char *link, const struct glh_module *build);
