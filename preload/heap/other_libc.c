#include "preload/heap/other_libc.h"

#include "preload/heap/tagging.h"
#include "preload/unwind/rebind.h"

/* glibc has 16 namespaces. */
// clang-format off
#define NAMESPACES(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define EACH_FUNCTION(X, space) \
    X(space, MALLOC) X(space, CALLOC) X(space, REALLOC) X(space, FREE) X(space, MEMALIGN) \
    X(space, ALIGNED_ALLOC) X(space, POSIX_MEMALIGN)
// clang-format on

enum { MALLOC, CALLOC, REALLOC, FREE, MEMALIGN, ALIGNED_ALLOC, POSIX_MEMALIGN, FUNCTIONS };

/* Each function takes at most three words. */
typedef void *function(uintptr_t, uintptr_t, uintptr_t);

/* It does not wipe the new part, since that needs the allocator's own malloc_usable_size. */
GLH_INLINE void *reallocate(const struct glh_hook_frame *call, function *next, void *block,
                            size_t bytes)
{
    GLH_HOOK = glh_before_allocation(call, block ? GLH_FROM_REALLOC : GLH_FROM_MALLOC, bytes);
    struct glh_live_block old =
        block && glh_liveness.recording ? glh_untag(block) : (struct glh_live_block){0};
    return glh_after_reallocation(&hook, old, next((uintptr_t)block, bytes, 0), bytes);
}

static __attribute__((noinline)) void *forward(uintptr_t a, uintptr_t b, uintptr_t c,
                                               function *next, int which)
{
    if (which == REALLOC)
        return reallocate(GLH_THIS_CALL(), next, (void *)a, b);
    if (which == FREE) {
        GLH_HOOK = a ? glh_before_free(GLH_THIS_CALL(), (void *)a) : (struct glh_hook){0};
        return next(a, b, c);
    }
    size_t bytes = which == MALLOC ? a : which == CALLOC ? a * b : which == POSIX_MEMALIGN ? c : b;
    GLH_HOOK = glh_before_allocation(GLH_THIS_CALL(),
                                     which == CALLOC ? GLH_FROM_CALLOC : GLH_FROM_MALLOC, bytes);
    void *result = next(a, b, c);
    if (which == POSIX_MEMALIGN)
        glh_after_fresh_allocation(&hook, (int)(uintptr_t)result ? NULL : *(void **)a, bytes);
    else if (which == CALLOC)
        glh_after_allocation(&hook, result, bytes);
    else
        glh_after_fresh_allocation(&hook, result, bytes);
    return result;
}

#define HOOK(space, which)                                                                         \
    static void *hook_##space##_##which(uintptr_t a, uintptr_t b, uintptr_t c)                     \
    {                                                                                              \
        return forward(a, b, c, originals[space][which], which);                                   \
    }
#define HOOKS(space) EACH_FUNCTION(HOOK, space)
#define HOOK_NAME(space, which) hook_##space##_##which,
#define HOOK_NAMES(space) {EACH_FUNCTION(HOOK_NAME, space)},

static function *originals[16][FUNCTIONS];
NAMESPACES(HOOKS)
static function *const hooks[][FUNCTIONS] = {NAMESPACES(HOOK_NAMES)};

void glh_hook_other_libc(Lmid_t namespace, const struct link_map *module)
{
    static const char *const names[FUNCTIONS] = {
        "malloc", "calloc", "realloc", "free", "memalign", "aligned_alloc", "posix_memalign"};
    if (!module || (size_t) namespace >= GLH_COUNT_OF(hooks))
        return;
    struct glh_redirection redirections[FUNCTIONS];
    for (size_t i = 0; i < FUNCTIONS; i++)
        redirections[i] = (struct glh_redirection){names[i], (void *)hooks[namespace][i],
                                                   (void **)&originals[namespace][i]};
    if (namespace == LM_ID_BASE)
        glh_redirect_own_lookups(module, redirections, FUNCTIONS);
    else
        glh_redirect_namespace(module, redirections, FUNCTIONS);
}
