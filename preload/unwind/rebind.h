/* Redirects calls to a library's functions, without exporting their names. The first three are for
 * start-up only, while the process has one thread. */
#pragma once
#include <link.h>

#include "preload/unwind/modules.h"

struct glh_redirection {
    const char *name;
    void *hook;
    void **original;
};

/* The function that calls by this name reach, or NULL. Unlike dlsym, it looks past the stub that
 * stands for a function's address in a program that is not position-independent. */
void *glh_first_definition(const char *name);

/* Leaves alone the names that the library does not define, or that another module defines first. */
void glh_redirect(const struct glh_loaded_module *library,
                  const struct glh_redirection *redirections, size_t count);

/* Binds the weak references to functions that no module defines. It ignores `original`. */
void glh_bind_missing(const struct glh_redirection *redirections, size_t count);

/* From now on, a lookup of `name` in a library finds `hook` where it would have found `original`.
 */
void glh_redirect_lookups(const struct link_map *library, const char *name, void *original,
                          void *hook);

/* The same for whatever the library defines, which is stored in `original`. */
void glh_redirect_own_lookups(const struct link_map *library,
                              const struct glh_redirection *redirections, size_t count);

/* As glh_redirect, for the first definitions in the namespace of a module. */
void glh_redirect_namespace(const struct link_map *module,
                            const struct glh_redirection *redirections, size_t count);
