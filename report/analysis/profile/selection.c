#include "report/analysis/profile/selection.h"

#include <string.h>

#include "util/error.h"

enum { NAMES_SUGGESTED = 5 };

typedef bool matcher(const glh_object *object, const char *wanted);

/* Rows that are no data are shown in parentheses, and may be typed with them. */
static bool has_name(const glh_object *object, const char *wanted)
{
    g_autofree char *shown = g_strdup_printf("(%s)", object->name);
    return strcmp(object->name, wanted) == 0 || strcmp(shown, wanted) == 0;
}

static bool has_label(const glh_object *object, const char *wanted)
{
    return strcmp(object->label, wanted) == 0;
}

/* "prog.c:12", or "name@prog.c:12". */
static bool has_site(const glh_object *object, const char *wanted)
{
    if (!object->site || !object->site->file)
        return false;
    if (g_str_has_prefix(wanted, object->name) && wanted[strlen(object->name)] == '@')
        wanted += strlen(object->name) + 1;
    g_autofree char *site = g_strdup_printf("/%s:%u", object->site->file, object->site->line);
    g_autofree char *tail = g_strconcat("/", wanted, NULL);
    return g_str_has_suffix(site, tail);
}

/* A name that the blocks had on their way, perhaps with a site after it, or another of their sites.
 */
static bool has_alias(const glh_object *object, const char *wanted)
{
    g_auto(GStrv) aliases = g_strsplit(object->naming.aliases ?: "", "\n", 0);
    g_autofree char *name = g_strndup(wanted, strcspn(wanted, "@"));
    g_autofree char *tail = g_strconcat("/", wanted, NULL);
    for (char **alias = aliases; *alias; alias++)
        if (**alias && (g_str_equal(*alias, name) || g_str_has_suffix(*alias, tail)))
            return true;
    return false;
}

static bool has_name_in_any_case(const glh_object *object, const char *wanted)
{
    return g_ascii_strcasecmp(object->name, wanted) == 0;
}

static bool has_part(const glh_object *object, const char *wanted)
{
    return strcasestr(object->name, wanted);
}

static GPtrArray *matching(const glh_profile *profile, matcher *matches, const char *wanted)
{
    GPtrArray *found = g_ptr_array_new();
    GLH_EACH_POINTER (glh_object, object, profile->objects)
        if (matches(object, wanted))
            g_ptr_array_add(found, object);
    return found;
}

/* The first few different names. */
static char **names_of(const GPtrArray *objects)
{
    const char *names[NAMES_SUGGESTED + 1] = {0};
    size_t count = 0;
    GLH_EACH_POINTER (const glh_object, object, objects)
        if (count < NAMES_SUGGESTED && !g_strv_contains(names, object->name))
            names[count++] = object->name;
    return g_strdupv((char **)names);
}

GPtrArray *glh_select_objects(const glh_profile *profile, const char *wanted, GError **error)
{
    static matcher *const exact[] = {has_name, has_label, has_site, has_alias,
                                     has_name_in_any_case};
    for (size_t i = 0; i < G_N_ELEMENTS(exact); i++) {
        g_autoptr(GPtrArray) found = matching(profile, exact[i], wanted);
        if (found->len)
            return g_steal_pointer(&found);
    }
    g_autoptr(GPtrArray) found = matching(profile, has_part, wanted);
    g_auto(GStrv) names = names_of(found->len ? found : profile->objects);
    if (found->len && !names[1])
        return g_steal_pointer(&found);
    g_autofree char *list = g_strjoinv(", ", names);
    if (found->len)
        glh_fail(error, "'%s' is part of several objects' names, among them %s; give a whole one",
                 wanted, list);
    else
        glh_fail(error, "no object is named '%s'; `glheap report --top=all` lists them%s%s", wanted,
                 *list ? ", starting with " : "", list);
    return NULL;
}
