/* Builds command lines. GLib has the like only from 2.70, which is newer than RHEL 9's. */
#pragma once
#include <glib.h>

/* `words` ends with NULL. */
static inline void glh_add_words(GStrvBuilder *builder, const char *const *words)
{
    for (; *words; words++)
        g_strv_builder_add(builder, *words);
}

#define GLH_ADD_WORDS(builder, ...) glh_add_words(builder, (const char *[]){__VA_ARGS__, NULL})
