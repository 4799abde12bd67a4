#include "report/analysis/compare/whatif/change.h"

#include "format/settings.h"
#include "util/error.h"

#define MOST_BYTES (1ULL << 40)
enum { MOST_EXTRA_BYTES = 1 << 20 };

const struct glh_change_form glh_change_forms[GLH_CHANGE_KINDS] = {
    [GLH_SPLIT] = {"split", "OBJECT:MEMBER,...", "These members move to an array of their own"},
    [GLH_REORDER] = {"reorder", "OBJECT:MEMBER,...", "These members come first, in this order"},
    [GLH_PAD] = {"pad", "OBJECT:ROW+EXTRA", "EXTRA bytes follow each ROW bytes"},
    [GLH_TRANSPOSE] = {"transpose", "OBJECT:ROWSxCOLUMNS", "Rows become columns"},
    [GLH_ARENA] = {"arena", "OBJECT", "Its blocks lie side by side, as they were allocated"},
};

static bool parse_members(glh_relayout *change, const char *text)
{
    change->members = g_strsplit(text, ",", -1);
    for (char **member = change->members; *member; member++) {
        g_strstrip(*member);
        while (g_str_has_suffix(*member, "[]")) /* as a report shows an array */
            (*member)[strlen(*member) - 2] = 0;
        if (!**member || g_ascii_isdigit(**member))
            return false;
    }
    return change->members[0];
}

static bool parse_pair(const char *text, const char *separators, enum glh_value_kind kind,
                       uint64_t *first, uint64_t *second)
{
    g_auto(GStrv) parts = g_strsplit_set(text, separators, -1);
    return g_strv_length(parts) == 2 && glh_value_parse(kind, parts[0], first) &&
           glh_value_parse(kind, parts[1], second) && *first && *second;
}

static bool parse_details(glh_relayout *change, const char *text)
{
    if (change->kind == GLH_PAD)
        return parse_pair(text, "+", GLH_VALUE_SIZE, &change->row_bytes, &change->extra_bytes) &&
               change->row_bytes <= MOST_BYTES && change->extra_bytes <= MOST_EXTRA_BYTES;
    if (change->kind == GLH_TRANSPOSE)
        return parse_pair(text, "xX", GLH_VALUE_COUNT, &change->rows, &change->columns) &&
               change->rows <= MOST_BYTES / change->columns;
    return parse_members(change, text);
}

glh_relayout *glh_change_parse(enum glh_change_kind kind, const char *value, GError **error)
{
    static const char *const examples[GLH_CHANGE_KINDS] = {"particles:x,speed", "sessions:key,hits",
                                                           "grid:8192+64, with up to 1 MiB extra",
                                                           "prices:5000x300", "node"};
    const struct glh_change_form *form = &glh_change_forms[kind];
    g_autoptr(glh_relayout) change = g_new0(glh_relayout, 1);
    change->kind = kind;
    change->option = g_strdup_printf("--%s=%s", form->name, value);
    /* An object's own name may hold colons. */
    const char *end = kind == GLH_ARENA ? value + strlen(value) : strrchr(value, ':');
    change->object = g_strstrip(g_strndup(value, end ? (size_t)(end - value) : 0));
    if (end && *change->object && (kind == GLH_ARENA || parse_details(change, end + 1)))
        return g_steal_pointer(&change);
    glh_fail(error, "bad value '%s' for --%s: expected %s, such as %s", value, form->name,
             form->placeholder, examples[kind]);
    return NULL;
}

void glh_change_free(glh_relayout *change)
{
    g_free(change->option);
    g_free(change->object);
    g_strfreev(change->members);
    g_free(change);
}

GPtrArray *glh_changes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)glh_change_free);
}
