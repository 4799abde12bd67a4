#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "report/symbols/lang/language.h"

void glh_c_append_indexes(GString *path, const uint64_t *indexes, size_t rank)
{
    for (size_t i = 0; i < rank; i++)
        g_string_append_printf(path, "[%" PRIu64 "]", indexes[i]);
}

char *glh_c_array_name(const struct glh_type *element, const char *extent)
{
    const char *name = element->name, *stem = glh_type_element(element)->name;
    return g_strdup_printf("%s[%s]%s", stem, extent,
                           g_str_has_prefix(name, stem) ? name + strlen(stem) : "");
}

char *glh_c_demangle(const char *symbol)
{
    return g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, ".") : 0);
}

enum { DWARF_C17 = 0x2c, DWARF_C23 = 0x3e }; /* newer than libdw's header */

const struct glh_language glh_c = {
    .dwarf_codes = (const int[]){DW_LANG_C, DW_LANG_C89, DW_LANG_C99, DW_LANG_C11, DWARF_C17,
                                 DWARF_C23, DW_LANG_Mips_Assembler, 0},
    .language_of_types = GLH_C,
    .member = ".",
    .member_by_pointer = "->",
    .any_element = "[]",
    .has_tag_keywords = true,
    .prefetch = "__builtin_prefetch",
    .append_indexes = glh_c_append_indexes,
    .array_name = glh_c_array_name,
    .demangle = glh_c_demangle,
    .names[GLH_OUTLINED] = GLH_NAMES("*._omp_fn.*", "*.omp_outlined*", ".omp_task_entry.*"),
    .names[GLH_RUNTIME_LIBRARY] =
        GLH_NAMES("ld", "libc", "libdl", "libgcc_s", "libm", "libmvec", "libgomp", "libomp",
                  "libpthread", "librt", "linux", "[vdso]", "libglheap"),
    .names[GLH_SYSTEM_SOURCE] = GLH_NAMES("*/glheap.h", "*/usr/include/*", "/usr/local/include/*",
                                          "*/lib/gcc/*", "*/lib/clang/*"),
    .names[GLH_NEVER_RETURNS] =
        GLH_NAMES("abort", "exit", "_exit", "err", "errx", "__assert_fail", "__stack_chk_fail",
                  "longjmp", "_longjmp", "__longjmp_chk", "_Unwind_Resume"),
};
