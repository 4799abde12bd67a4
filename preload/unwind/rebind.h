/* Redirects calls to a library's functions, without exporting their names. For start-up only, while
 * the process has one thread. */
#pragma once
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
