/* A change of layout, as an option of `glheap whatif` names it. */
#pragma once
#include "format/whatif.h"
#include "report/analysis/advice/finding.h"

typedef struct glh_relayout {
    enum glh_change_kind kind;
    char *option; /* "--split=particles:x,speed" */
    char *object; /* as glh_select_objects takes it */
    char **members;
    uint64_t row_bytes, extra_bytes;
    uint64_t rows, columns;
} glh_relayout;

struct glh_change_form {
    const char *name, *placeholder, *help;
};
extern const struct glh_change_form glh_change_forms[GLH_CHANGE_KINDS];

/* `value` is what follows "--split=". */
glh_relayout *glh_change_parse(enum glh_change_kind kind, const char *value, GError **error);
void glh_change_free(glh_relayout *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_relayout, glh_change_free)

/* A new array that owns its changes. */
GPtrArray *glh_changes_new(void);
