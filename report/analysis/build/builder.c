#include "report/analysis/build/builder.h"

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
