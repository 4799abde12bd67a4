/* The options of sim, compare and whatif that go beyond the caches' shapes. */
#pragma once
#include "cli/launch/sim_caches.h"

/* The part of the run to simulate. */
typedef struct glh_sim_scope {
    char *phase, *skip, *limit;
} glh_sim_scope;

void glh_sim_scope_clear(glh_sim_scope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glh_sim_scope, glh_sim_scope_clear)

/* Offers --phase, --skip and --limit. */
void glh_sim_scope_add(glh_sim_scope *scope, GOptionContext *context);

/* Appends them as both sim and the tool take them. Fails on a bad count. */
bool glh_sim_scope_words(const glh_sim_scope *scope, GPtrArray *words, GError **error);

/* The tool's option for the timing model, with this machine's latencies. */
char *glh_sim_timing_option(const glh_cache_options *caches, const glh_sim_scope *scope);
