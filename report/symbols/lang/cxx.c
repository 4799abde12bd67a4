#include <dwarf.h>
#include <libiberty/demangle.h>

#include "report/symbols/lang/language.h"

static char *demangle(const char *symbol)
{
    g_autofree char *bare = glh_c_demangle(symbol);
    g_autofree char *demangled = cplus_demangle_v3(bare, DMGL_ANSI);
    if (!demangled)
        return NULL;
    GString *name = g_string_new(demangled);
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    g_string_replace(name, "__cxx11::", "", 0);
    return g_string_free(name, FALSE);
}

const struct glh_language glh_cxx = {
    .dwarf_codes = (const int[]){DW_LANG_C_plus_plus, DW_LANG_C_plus_plus_03,
                                 DW_LANG_C_plus_plus_11, DW_LANG_C_plus_plus_14, 0},
    .language_of_types = GLH_C,
    .member = ".",
    .member_by_pointer = "->",
    .any_element = "[]",
    .has_qualified_names = true,
    .self = "this",
    .prefetch = "__builtin_prefetch",
    .append_indexes = glh_c_append_indexes,
    .array_name = glh_c_array_name,
    .demangle = demangle,
    .names[GLH_RUNTIME_LIBRARY] = GLH_NAMES("libstdc++", "libc++", "libc++abi"),
    .names[GLH_SYSTEM_SOURCE] = GLH_NAMES("*/include/c++/*"),
    .names[GLH_STANDARD_NAME] = GLH_NAMES("std::*", "__gnu_cxx::*"),
    .names[GLH_ALLOCATOR] = GLH_NAMES("*operator new*"),
    .names[GLH_NEVER_RETURNS] = GLH_NAMES("*__throw_*", "__cxa_throw*", "__cxa_rethrow"),
    .names[GLH_DEFAULT_ARGUMENT] = GLH_NAMES(
        "std::allocator<*", "std::char_traits<*", "std::default_delete<*", "std::less<*",
        "std::hash<*", "std::equal_to<*", "(__gnu_cxx::_Lock_policy)*", "__gnu_cxx::_S_*"),
    .names[GLH_COUNTED_BLOCK] =
        GLH_NAMES("std::_Sp_counted_ptr_inplace<*", "std::*__shared_ptr_emplace<*"),
    .names[GLH_HIDDEN_SCOPE] = GLH_NAMES("__cxx11"),
    .names[GLH_HIDDEN_MEMBER] = GLH_NAMES("_M_impl"),
    .names[GLH_RAW_STORAGE] = GLH_NAMES("__aligned_membuf<*", "__aligned_buffer<*"),
};
