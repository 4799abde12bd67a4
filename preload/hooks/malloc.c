/* malloc and its relatives. Each forwards its arguments unchanged to the next allocator. */
#include "preload/core/next.h"
#include "preload/heap/fast_path.h"
#include "preload/sample/alternate_stack.h"

#define GENERAL static __attribute__((noinline))

static size_t product_or_most(size_t count, size_t each)
{
    size_t bytes;
    return __builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX : bytes;
}

GENERAL void *any_malloc(size_t bytes)
{
    if (glh_bootstrapping)
        return glh_bootstrap_allocate(bytes);
    GLH_RETURN_ALLOCATED(GLH_FROM_MALLOC, bytes, glh_next.malloc(bytes));
}

GENERAL void *any_calloc(size_t count, size_t each)
{
    size_t bytes = product_or_most(count, each);
    if (glh_bootstrapping)
        return glh_bootstrap_allocate(bytes);
    GLH_RETURN_ALLOCATED(GLH_FROM_CALLOC, bytes, glh_next.calloc(count, each));
}

GENERAL void *any_realloc(void *block, size_t bytes)
{
    if (GLH_UNLIKELY(block ? glh_is_bootstrap_block(block) : glh_bootstrapping))
        return glh_bootstrap_reallocate(block, bytes);
    GLH_RETURN_REALLOCATED(block, bytes, glh_next.realloc(block, bytes));
}

GENERAL void any_free(void *block)
{
    if (glh_is_bootstrap_block(block))
        return;
    GLH_HOOK = glh_before_free(GLH_THIS_CALL(), block);
    glh_modules_notice_free(block);
    glh_alternate_stack_notice_free(hook.thread, (uintptr_t)block, (uintptr_t)block + 1);
    glh_next.free(block);
}

/* A function for each mode, so that neither saves the registers that the other needs. */
// NOLINTBEGIN(bugprone-macro-parentheses): defines functions
#define FAST(name, origin, allocation, otherwise, ...)                                             \
    GENERAL void *light_##name(__VA_ARGS__, uint64_t mode)                                         \
    {                                                                                              \
        enum { IS_LIGHT = true };                                                                  \
        GLH_RETURN_FAST(origin, bytes, mode, IS_LIGHT, allocation, otherwise);                     \
    }                                                                                              \
    GENERAL void *exact_##name(__VA_ARGS__, uint64_t mode)                                         \
    {                                                                                              \
        enum { IS_LIGHT = false };                                                                 \
        GLH_RETURN_FAST(origin, bytes, mode, IS_LIGHT, allocation, otherwise);                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define RETURN_BY_MODE(name, otherwise, ...)                                                       \
    uint64_t mode = GLH_PEEK(glh_liveness.fast_mode);                                              \
    if (GLH_LIKELY(bytes < GLH_SMALL_BYTES && mode & GLH_FAST_EXACT))                              \
        return exact_##name(__VA_ARGS__, mode);                                                    \
    if (GLH_LIKELY(bytes < GLH_SMALL_BYTES && mode & GLH_FAST_LIGHT))                              \
        return light_##name(__VA_ARGS__, mode);                                                    \
    return otherwise

FAST(malloc, GLH_FROM_MALLOC, glh_next.malloc(bytes), any_malloc(bytes), size_t bytes)

GLH_EXPORT void *malloc(size_t bytes)
{
    RETURN_BY_MODE(malloc, any_malloc(bytes), bytes);
}

FAST(calloc, GLH_FROM_CALLOC, glh_next.calloc(count, each), any_calloc(count, each), size_t count,
     size_t each, size_t bytes)

GLH_EXPORT void *calloc(size_t count, size_t each)
{
    size_t bytes = product_or_most(count, each);
    RETURN_BY_MODE(calloc, any_calloc(count, each), count, each, bytes);
}

GENERAL void *move_any(void *block, size_t bytes)
{
    struct glh_live_block old = glh_untag(block);
    void *moved = glh_next.realloc(block, bytes);
    glh_free_or_restore(glh_self, old, moved || !bytes);
    return moved;
}

GLH_INLINE void *move(struct glh_thread_state *thread, void *block, size_t bytes, uint64_t mode,
                      bool is_light)
{
    uint8_t *entry;
    struct glh_tag_slot *slot =
        mode & GLH_FAST_BUFFERED ? NULL : glh_fast_find(thread, (uintptr_t)block, &entry);
    if (GLH_UNLIKELY(!slot))
        return move_any(block, bytes);
    GLH_STORE(*entry, 0);
    void *moved = glh_next.realloc(block, bytes);
    if (GLH_UNLIKELY((!moved && bytes) || !glh_fast_count_free(thread, slot, is_light)))
        glh_free_or_restore(thread,
                            (struct glh_live_block){(uintptr_t)block, glh_tag_bytes(slot->tag),
                                                    glh_tag_context(slot->tag)},
                            moved || !bytes);
    return moved;
}

FAST(move, GLH_FROM_REALLOC, move(thread, block, bytes, mode, IS_LIGHT), any_realloc(block, bytes),
     void *block, size_t bytes)

/* Interpreters make all their allocations this way. */
FAST(first, GLH_FROM_MALLOC, glh_next.realloc(NULL, bytes), any_realloc(NULL, bytes), size_t bytes)

GLH_EXPORT void *realloc(void *block, size_t bytes)
{
    if (GLH_LIKELY(!block)) {
        RETURN_BY_MODE(first, any_realloc(NULL, bytes), bytes);
    }
    if (GLH_UNLIKELY(glh_is_bootstrap_block(block)))
        return any_realloc(block, bytes);
    RETURN_BY_MODE(move, any_realloc(block, bytes), block, bytes);
}

GLH_INLINE void free_block(void *block, uint64_t mode)
{
    struct glh_thread_state *thread = glh_fast_thread();
    if (GLH_LIKELY(thread)) {
        glh_set_hook(thread, GLH_THIS_CALL());
        if (GLH_LIKELY(glh_fast_free(thread, (uintptr_t)block, mode))) {
            glh_next.free(block);
            glh_set_hook(thread, NULL);
            return;
        }
        glh_set_hook(thread, NULL);
    }
    any_free(block);
}

GENERAL void free_after_draining(void *block)
{
    if (glh_fast_thread())
        glh_drain_before_free(GLH_THIS_CALL());
    free_block(block, GLH_PEEK(glh_liveness.fast_mode));
}

GLH_EXPORT void free(void *block)
{
    uint64_t mode = GLH_PEEK(glh_liveness.fast_mode);
    if (GLH_UNLIKELY(!block))
        return;
    if (GLH_UNLIKELY(mode & GLH_FAST_BUFFERED))
        free_after_draining(block);
    else
        free_block(block, mode);
}

GLH_EXPORT void *reallocarray(void *block, size_t count, size_t each)
{
    size_t bytes = product_or_most(count, each);
    GLH_RETURN_REALLOCATED(block, bytes, glh_next.reallocarray(block, count, each));
}

GLH_EXPORT void *memalign(size_t alignment, size_t bytes)
{
    GLH_RETURN_ALLOCATED(GLH_FROM_MALLOC, bytes, glh_next.memalign(alignment, bytes));
}

GLH_EXPORT void *aligned_alloc(size_t alignment, size_t bytes)
{
    GLH_RETURN_ALLOCATED(GLH_FROM_MALLOC, bytes, glh_next.aligned_alloc(alignment, bytes));
}

GLH_EXPORT int posix_memalign(void **block, size_t alignment, size_t bytes)
{
    GLH_HOOK = glh_before_allocation(GLH_THIS_CALL(), GLH_FROM_MALLOC, bytes);
    int error = glh_next.posix_memalign(block, alignment, bytes);
    glh_after_fresh_allocation(&hook, error ? NULL : *block, bytes);
    return error;
}

GLH_EXPORT void *valloc(size_t bytes)
{
    GLH_RETURN_ALLOCATED(GLH_FROM_MALLOC, bytes, glh_next.valloc(bytes));
}

GLH_EXPORT void *pvalloc(size_t bytes)
{
    size_t whole_pages = glh_page_up(bytes);
    GLH_RETURN_ALLOCATED(GLH_FROM_MALLOC, whole_pages, glh_next.pvalloc(bytes));
}
