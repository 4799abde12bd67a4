/* The memory of a profile, and its gaps. */
#include "report/analysis/profile/profile.h"

struct cleanup {
    void *thing;
    GDestroyNotify destroy;
};

void *glh_profile_keep(glh_profile *profile, void *thing, GDestroyNotify destroy)
{
    if (!profile->owned)
        profile->owned = g_array_new(false, false, sizeof(struct cleanup));
    struct cleanup cleanup = {thing, destroy};
    g_array_append_val(profile->owned, cleanup);
    return thing;
}

void glh_profile_free(glh_profile *profile)
{
    for (size_t i = profile->owned->len; i-- > 0;) {
        struct cleanup *cleanup = &g_array_index(profile->owned, struct cleanup, i);
        cleanup->destroy(cleanup->thing);
    }
    g_array_unref(profile->owned);
    g_free(profile);
}

GArray *glh_profile_array(glh_profile *profile, size_t element_bytes)
{
    return glh_profile_keep(profile, g_array_new(false, true, element_bytes),
                            (GDestroyNotify)g_array_unref);
}

GPtrArray *glh_profile_pointers(glh_profile *profile)
{
    return glh_profile_keep(profile, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

const char *glh_profile_text(glh_profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(profile->text, text);
}

const struct glh_gap *glh_profile_gap(const glh_profile *profile, unsigned hides)
{
    GLH_EACH (const struct glh_gap, gap, profile->gaps)
        if (gap->hides & hides)
            return gap;
    return NULL;
}

bool glh_profile_is_damaged(const glh_profile *profile)
{
    GLH_EACH (const struct glh_gap, gap, profile->gaps)
        if (gap->is_damage)
            return true;
    return false;
}
