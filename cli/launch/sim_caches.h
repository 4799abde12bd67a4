/* The caches to simulate: this machine's, unless options say otherwise. */
#pragma once
#include <glib.h>

#include "format/geometry.h"

typedef struct glh_cache_options {
    char *shapes[GLH_CACHE_COUNT];
    gboolean explain;
} glh_cache_options;

void glh_cache_options_clear(glh_cache_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glh_cache_options, glh_cache_options_clear)

/* Offers --l1, --l2, --l3, --tlb, --i1 and --explain. */
void glh_cache_options_add(glh_cache_options *options, GOptionContext *context);

/* Fails if the geometry is impossible. */
bool glh_cache_options_geometry(const glh_cache_options *options, struct glh_geometry *geometry,
                                GError **error);
