#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "report/symbols/lang/language.h"

static void append_indexes(GString *path, const uint64_t *indexes, size_t rank)
{
    g_string_append_c(path, '(');
    while (rank--)
        g_string_append_printf(path, "%" PRIu64 "%c", indexes[rank] + 1, rank ? ',' : ')');
}

static char *array_name(const struct glh_type *element, const char *extent)
{
    const char *name = element->name;
    return element->element ? g_strdup_printf("%.*s,%s)", (int)strlen(name) - 1, name, extent)
                            : g_strdup_printf("%s(%s)", name, extent);
}

/* gfortran writes __module_MOD_name. */
static char *demangle(const char *symbol)
{
    const char *mark = g_str_has_prefix(symbol, "__") ? strstr(symbol, "_MOD_") : NULL;
    return mark ? glh_c_demangle(mark + strlen("_MOD_")) : NULL;
}

const struct glh_language glh_fortran = {
    .dwarf_codes = (const int[]){DW_LANG_Fortran77, DW_LANG_Fortran90, DW_LANG_Fortran95,
                                 DW_LANG_Fortran03, DW_LANG_Fortran08, 0},
    .language_of_types = GLH_FORTRAN,
    .member = "%",
    .member_by_pointer = "%",
    .any_element = "(:)",
    .is_column_major = true,
    .first_index = 1,
    .has_line_statements = true,
    .prefetch = "through a bind(C) wrapper of __builtin_prefetch",
    .append_indexes = append_indexes,
    .array_name = array_name,
    .demangle = demangle,
    .names[GLH_RUNTIME_LIBRARY] = GLH_NAMES("libgfortran", "libquadmath"),
    .names[GLH_SYSTEM_SOURCE] = GLH_NAMES("*/glheap.f90"),
    .names[GLH_NEVER_RETURNS] =
        GLH_NAMES("_gfortran_*_error*", "_gfortran_error*", "_gfortran_*stop_*"),
};
