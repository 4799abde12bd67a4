/* How every command turns FILE... and the options that all share into a profile:
 *
 *     g_auto(glh_load) load = {0};
 *     glh_load_add_options(&load, context);
 *     ... g_option_context_parse ...
 *     g_autoptr(glh_profile) profile = glh_load_profile(&load, argv + 1, error);
 *     if (!profile) return GLH_EXIT_ERROR;
 *     ... the view ...
 *     return glh_load_status(profile, error);
 */
#pragma once
#include "report/analysis/profile/profile.h"

typedef struct glh_load {
    char *from, *to, *phase;
    gboolean alone;   /* without the other processes of the files' runs */
    bool each_phase;  /* --phase came with no name: show the phases side by side */
    bool totals_only; /* see struct glh_run_window */
    char *misread;    /* private */
} glh_load;

void glh_load_clear(glh_load *load);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glh_load, glh_load_clear)

/* Offers --from, --to, --phase, --alone and --sysroot. */
void glh_load_add_options(glh_load *load, GOptionContext *context);
void glh_add_sysroot_option(GOptionContext *context);

/* `files` ends with NULL, and may start with "--". With none it takes the newest run here. `load`
 * may be NULL, for the whole run. Shows progress on a terminal. */
glh_profile *glh_load_profile(const glh_load *load, char *const *files, GError **error);

/* For one file and its descendants. */
glh_profile *glh_load_file(const glh_load *load, const char *file, GError **error);

/* For files of which some may be measured and some simulated, in any order. Sets at least one of
 * the two profiles, which start as NULL. With both, --from and --to cut only the measured one. */
bool glh_load_both(const glh_load *load, char *const *files, glh_profile **measured,
                   glh_profile **simulated, GError **error);

/* Call it once the output is written. Returns 0, or GLH_EXIT_ERROR with a line for each file that
 * was truncated or left out, the last of them in `error`. May be called for two profiles in turn.
 */
int glh_load_status(const glh_profile *profile, GError **error);

/* What a gate adds to the text of the gap that keeps it from a verdict; may be empty. */
const char *glh_load_remedy(const glh_profile *profile, const struct glh_gap *gap);
