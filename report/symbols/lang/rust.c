#include <dwarf.h>
#include <libiberty/demangle.h>
#include <string.h>

#include "report/symbols/lang/language.h"

static char *array_name(const struct glh_type *element, const char *extent)
{
    return g_strdup_printf("[%s%s%s]", element->name, *extent ? "; " : "", extent);
}

/* The older mangling ends in E and has dots inside; the newer has dots only in a suffix. */
static char *demangle(const char *symbol)
{
    const char *suffix =
        g_str_has_prefix(symbol, "_R") ? strchr(symbol, '.') : g_strrstr(symbol, "E.");
    g_autofree char *bare =
        g_strndup(symbol, suffix ? (size_t)(suffix - symbol) + (*suffix == 'E') : strlen(symbol));
    return rust_demangle(symbol, 0) ?: rust_demangle(bare, 0);
}

const struct glh_language glh_rust = {
    .dwarf_codes = (const int[]){DW_LANG_Rust, 0},
    .language_of_types = GLH_RUST,
    .member = ".",
    .member_by_pointer = ".",
    .any_element = "[]",
    .has_qualified_names = true,
    .names_functions_by_symbol = true,
    .hides_library_paths = true,
    .has_let = true,
    .self = "self",
    .prefetch = "with std::arch",
    .append_indexes = glh_c_append_indexes,
    .array_name = array_name,
    .demangle = demangle,
    .names[GLH_RUNTIME_LIBRARY] = GLH_NAMES("libstd"),
    .names[GLH_SYSTEM_SOURCE] =
        GLH_NAMES("/rustc/*", "/rust/deps/*", "/cargo/registry/*", "*/lib/rustlib/src/*",
                  "/usr/src/rustc-*", "/usr/src/debug/rust-1.*"),
    .names[GLH_STANDARD_NAME] = GLH_NAMES("__rust_*", "__rdl_*", "__rg_*", "__rustc::*"),
    .names[GLH_ALLOCATOR] = GLH_NAMES("* as core::alloc::*GlobalAlloc>::*"),
    .names[GLH_NEVER_RETURNS] =
        GLH_NAMES("*4core9panicking*", "*handle_alloc_error*", "*7raw_vec*handle_error*",
                  "*7raw_vec17capacity_overflow*", "*4core*_failed*", "*4core5slice5index*_fail*"),
    .names[GLH_DEFAULT_ARGUMENT] = GLH_NAMES("alloc::alloc::Global", "std::*::RandomState"),
    .names[GLH_LIBRARY_NAME] = GLH_NAMES("alloc::*", "core::*", "hashbrown::*", "<alloc::*",
                                         "<core::*", "<std::*", "<hashbrown::*", "<* as alloc::*"),
    .names[GLH_ELEMENT_ALLOCATOR] =
        GLH_NAMES("alloc::raw_vec::RawVec<*", "<alloc::raw_vec::RawVec<*",
                  "alloc::boxed::Box<T>::new", "<alloc::boxed::Box<*>>::new"),
    .names[GLH_TRANSPARENT] =
        GLH_NAMES("core::mem::*::Maybe*", "core::mem::*::ManuallyDrop<*", "core::cell::Cell<*",
                  "core::cell::UnsafeCell<*", "core::num::wrapping::Wrapping<*"),
    .names[GLH_COUNTED_BLOCK] =
        GLH_NAMES("alloc::rc::RcBox<*", "alloc::rc::RcInner<*", "alloc::sync::ArcInner<*"),
};
