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

/* The first offers --l1, --l2, --l3, --tlb and --i1, and the second --explain too. */
void glh_cache_options_add_shapes(glh_cache_options *options, GOptionContext *context);
void glh_cache_options_add(glh_cache_options *options, GOptionContext *context);

/* This machine's, or usual ones where it does not say. */
void glh_machine_geometry(struct glh_geometry *geometry);

/* Fails if the geometry is impossible. */
bool glh_cache_options_geometry(const glh_cache_options *options, struct glh_geometry *geometry,
                                GError **error);
