/* Shortens the names of templates and their members, taking the library's parts away first. */
#pragma once
#include "report/symbols/lang/language.h"

/* Each also does what those before it do. */
enum glh_brevity {
    GLH_NO_DEFAULT_ARGUMENTS, /* std::vector<app::Item> */
    GLH_NO_LIBRARY_PATHS,     /* vector<app::Item> */
    GLH_NO_PATHS,             /* vector<Item> */
    GLH_ONLY_USERS_PART,      /* ...<Item> */
    GLH_BREVITY_COUNT
};

/* `dots` stands for what GLH_ONLY_USERS_PART leaves out. */
char *glh_abbreviate(const char *name, const struct glh_language *language,
                     enum glh_brevity brevity, const char *dots);

/* The least abbreviation that has at most this many characters, or else the greatest. NULL if the
 * name fits as it is, or has no path. */
char *glh_abbreviate_to(const char *name, long characters, const char *dots);
