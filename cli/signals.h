/* Keeps a signal that ends us, such as Ctrl-C or a closed pipe, from leaving files behind. */
#pragma once
#include <glib.h>

/* Between these two, such a signal waits. */
void glh_signals_hold(void);
void glh_signals_release(void);

/* Makes a private folder for plain files, by a template as for g_dir_make_tmp. There is one at a
 * time. It goes with its files at glh_scratch_remove, or when a signal ends us. */
const char *glh_scratch_make(const char *template, GError **error);
void glh_scratch_remove(void);
