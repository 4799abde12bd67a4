/* libstdc++'s operator new calls malloc, but those of jemalloc, tcmalloc and mimalloc do not.
 * Exporting our own would override a plugin's private ones, so we export none, and instead redirect
 * the references that the loader has bound, or would bind, to the allocator's. */
#include "preload/heap/allocator.h"

#include <gnu/libc-version.h>

#include "preload/core/next.h"
#include "preload/heap/tagging.h"
#include "preload/unwind/rebind.h"

/* Every form takes at most three words, and passing on words that it does not take is harmless. */
typedef void *allocating(size_t bytes, uintptr_t second, uintptr_t third);
typedef void *reallocating(void *block, size_t bytes, uintptr_t third);
typedef void freeing(void *block, uintptr_t second, uintptr_t third);

// clang-format off
#define ALLOCATING(X) \
    X(_Znwm) X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
    X(_Znam) X(_ZnamRKSt9nothrow_t) X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t) \
    X(mallocx)
#define FREEING(X) \
    X(_ZdlPv) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdaPv) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdlPvm) X(_ZdlPvmSt11align_val_t) X(_ZdaPvm) X(_ZdaPvmSt11align_val_t) \
    X(dallocx) X(sdallocx) X(free_sized) X(free_aligned_sized) X(cfree)
// clang-format on

#define ALLOCATING_HOOK(name)                                                                      \
    static allocating *next_##name;                                                                \
    static void *hook_##name(size_t bytes, uintptr_t second, uintptr_t third)                      \
    {                                                                                              \
        GLH_RETURN_ALLOCATED(GLH_FROM_MALLOC, bytes, next_##name(bytes, second, third));           \
    }

#define FREEING_HOOK(name)                                                                         \
    static freeing *next_##name;                                                                   \
    static void hook_##name(void *block, uintptr_t second, uintptr_t third)                        \
    {                                                                                              \
        GLH_HOOK = glh_before_free(GLH_THIS_CALL(), block);                                        \
        next_##name(block, second, third);                                                         \
    }

ALLOCATING(ALLOCATING_HOOK)
FREEING(FREEING_HOOK)

static reallocating *next_rallocx;
static void *hook_rallocx(void *block, size_t bytes, uintptr_t flags)
{
    GLH_RETURN_REALLOCATED(block, bytes, next_rallocx(block, bytes, flags));
}

#define REDIRECTION(name) {#name, (void *)hook_##name, (void **)&next_##name},
static const struct glh_redirection redirections[] = {ALLOCATING(REDIRECTION) FREEING(REDIRECTION)
                                                          REDIRECTION(rallocx)};

static const struct glh_loaded_module *library; /* NULL for glibc's */

bool glh_is_allocator_code(uintptr_t address)
{
    return library && glh_module_holds(library, address);
}

void glh_allocator_start(void)
{
    glh_process.has_own_malloc = !glh_is_our_code((uintptr_t)glh_first_definition("malloc"));
    const struct glh_loaded_module *module = glh_module_at((uintptr_t)glh_next.malloc);
    if (module && !glh_module_holds(module, (uintptr_t)gnu_get_libc_version())) {
        library = module;
        glh_process.heap.tiny_below = GLH_TINY_BYTES;
    }
    if (module && !glh_process.has_own_malloc && (library || glh_first_definition("free_sized")))
        glh_redirect(module, redirections, GLH_COUNT_OF(redirections));
}
