/* The memory of a profile. */
#include <string.h>

#include "report/analysis/build/builder.h"

struct belonging {
    void *thing;
    GDestroyNotify destroy;
};

void *glh_profile_keep(glh_profile *profile, void *thing, GDestroyNotify destroy)
{
    if (!profile->belongings)
        profile->belongings = g_array_new(false, false, sizeof(struct belonging));
    struct belonging belonging = {thing, destroy};
    g_array_append_val(profile->belongings, belonging);
    return thing;
}

void glh_profile_free(glh_profile *profile)
{
    for (size_t i = profile->belongings->len; i-- > 0;) {
        struct belonging *belonging = &g_array_index(profile->belongings, struct belonging, i);
        belonging->destroy(belonging->thing);
    }
    g_array_unref(profile->belongings);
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

void glh_builder_append(struct glh_builder *builder, GArray **array, const void *element,
                        size_t bytes)
{
    if (*array == builder->empty)
        *array = glh_profile_array(builder->profile, bytes);
    g_array_append_vals(*array, element, 1);
}

void glh_builder_add_pointer(struct glh_builder *builder, GPtrArray **array, const void *pointer)
{
    if (*array == builder->no_pointers)
        *array = glh_profile_pointers(builder->profile);
    g_ptr_array_add(*array, (void *)pointer);
}
