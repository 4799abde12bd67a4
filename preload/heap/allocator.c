/* libstdc++'s operator new calls malloc, but those of jemalloc, tcmalloc and mimalloc do not,
 * nor do their functions with names of their own. Exporting our own would override a plugin's
 * private ones, so we export none, and instead redirect the references that the loader has bound,
 * or would bind, to the allocator's. */
#include "preload/heap/allocator.h"

#include <gnu/libc-version.h>

#include "preload/core/next.h"
#include "preload/heap/tagging.h"
#include "preload/unwind/rebind.h"

/* Every form takes at most four words, and passing on words that it does not take is harmless. */
#define WORDS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d
typedef void *function(WORDS);

/* Each with its size, and each that reallocates with its block before that. */
// clang-format off
#define ALLOCATING(X) \
    X(_Znwm, a) X(_ZnwmRKSt9nothrow_t, a) X(_ZnwmSt11align_val_t, a) X(_ZnwmSt11align_val_tRKSt9nothrow_t, a) \
    X(_Znam, a) X(_ZnamRKSt9nothrow_t, a) X(_ZnamSt11align_val_t, a) X(_ZnamSt11align_val_tRKSt9nothrow_t, a) \
    X(mallocx, a) \
    X(mi_malloc, a) X(mi_malloc_small, a) X(mi_malloc_aligned, a) X(mi_mallocn, a * b) X(mi_memalign, b) \
    X(mi_aligned_alloc, b) X(mi_new, a) X(mi_new_n, a * b) X(mi_new_aligned, a) X(mi_new_nothrow, a) \
    X(mi_heap_malloc, b) X(mi_heap_malloc_small, b) X(mi_heap_mallocn, b * c) X(mi_heap_alloc_new_n, b * c) \
    X(tc_malloc, a) X(tc_memalign, b) X(tc_new, a) X(tc_newarray, a)
#define ZEROING(X) \
    X(mi_zalloc, a) X(mi_zalloc_small, a) X(mi_zalloc_aligned, a) X(mi_calloc, a * b) X(mi_calloc_aligned, a * b) \
    X(mi_heap_zalloc, b) X(mi_heap_calloc, b * c) X(tc_calloc, a * b)
#define REALLOCATING(X) \
    X(rallocx, a, b) X(tc_realloc, a, b) \
    X(mi_realloc, a, b) X(mi_reallocn, a, b * c) X(mi_reallocf, a, b) X(mi_reallocarray, a, b * c) \
    X(mi_realloc_aligned, a, b) X(mi_rezalloc, a, b) X(mi_recalloc, a, b * c) X(mi_new_realloc, a, b) \
    X(mi_heap_realloc, b, c) X(mi_heap_reallocn, b, c * d) X(mi_heap_rezalloc, b, c) X(mi_heap_recalloc, b, c * d)
#define FREEING(X) \
    X(_ZdlPv) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdaPv) X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t) \
    X(_ZdlPvm) X(_ZdlPvmSt11align_val_t) X(_ZdaPvm) X(_ZdaPvmSt11align_val_t) \
    X(dallocx) X(sdallocx) X(free_sized) X(free_aligned_sized) X(cfree) \
    X(mi_free) X(mi_cfree) X(mi_free_size) X(mi_free_aligned) X(mi_free_size_aligned) \
    X(tc_free) X(tc_cfree) X(tc_free_sized) X(tc_delete) X(tc_deletearray) X(tc_delete_sized) \
    X(tc_deletearray_sized)
// clang-format on

static __attribute__((noinline)) void *allocate(WORDS, function *next, size_t bytes)
{
    GLH_RETURN_ALLOCATED(GLH_FROM_MALLOC, bytes, next(a, b, c, d));
}

static __attribute__((noinline)) void *allocate_zeroed(WORDS, function *next, size_t bytes)
{
    GLH_RETURN_ALLOCATED(GLH_FROM_CALLOC, bytes, next(a, b, c, d));
}

static __attribute__((noinline)) void *reallocate_a(WORDS, function *next, size_t bytes)
{
    GLH_RETURN_REALLOCATED((void *)a, bytes, next(a, b, c, d));
}

static __attribute__((noinline)) void *reallocate_b(WORDS, function *next, size_t bytes)
{
    GLH_RETURN_REALLOCATED((void *)b, bytes, next(a, b, c, d));
}

static __attribute__((noinline)) void *release(WORDS, function *next, size_t unused)
{
    (void)unused;
    GLH_HOOK = glh_before_free(GLH_THIS_CALL(), (void *)a);
    return next(a, b, c, d);
}

#define HOOK(name, body, bytes)                                                                    \
    static function *next_##name;                                                                  \
    static void *hook_##name(WORDS)                                                                \
    {                                                                                              \
        return body(a, b, c, d, next_##name, bytes);                                               \
    }
#define ALLOCATING_HOOK(name, bytes) HOOK(name, allocate, bytes)
#define ZEROING_HOOK(name, bytes) HOOK(name, allocate_zeroed, bytes)
#define REALLOCATING_HOOK(name, block, bytes) HOOK(name, reallocate_##block, bytes)
#define FREEING_HOOK(name) HOOK(name, release, 0)

ALLOCATING(ALLOCATING_HOOK)
ZEROING(ZEROING_HOOK)
REALLOCATING(REALLOCATING_HOOK)
FREEING(FREEING_HOOK)

static bool untag_visited(const void *heap, const void *area, const void *block)
{
    (void)heap, (void)area;
    struct glh_live_block freed = block ? glh_untag(block) : (struct glh_live_block){0};
    glh_count_free(NULL, freed.context, freed.bytes);
    return true;
}

/* It frees all of a heap's blocks at once. */
static function *next_mi_heap_destroy, *mi_heap_visit_blocks;
static void *hook_mi_heap_destroy(WORDS)
{
    if (a && mi_heap_visit_blocks && glh_liveness.recording)
        mi_heap_visit_blocks(a, true, (uintptr_t)untag_visited, 0);
    return next_mi_heap_destroy(a, b, c, d);
}

#define REDIRECTION(name, ...) {#name, (void *)hook_##name, (void **)&next_##name},
static const struct glh_redirection redirections[] = {ALLOCATING(REDIRECTION) ZEROING(
    REDIRECTION) REALLOCATING(REDIRECTION) FREEING(REDIRECTION) REDIRECTION(mi_heap_destroy)};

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
        mi_heap_visit_blocks = glh_first_definition("mi_heap_visit_blocks");
        glh_process.heap.tiny_below = GLH_TINY_BYTES;
    }
    if (module && !glh_process.has_own_malloc && (library || glh_first_definition("free_sized")))
        glh_redirect(module, redirections, GLH_COUNT_OF(redirections));
}
