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

/* A function for each mode, so that none saves the registers that another needs. */
// NOLINTBEGIN(bugprone-macro-parentheses): defines functions
#define IN_MODE(name, mode, origin, allocation, otherwise, ...)                                    \
    GENERAL void *name(__VA_ARGS__, uint64_t fast_mode)                                            \
    {                                                                                              \
        const enum glh_fast_mode this_mode = mode;                                                 \
        GLH_RETURN_FAST(origin, bytes, fast_mode - this_mode, this_mode, allocation, otherwise);   \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define FAST(name, ...)                                                                            \
    IN_MODE(exact_##name, GLH_FAST_EXACT, __VA_ARGS__)                                             \
    IN_MODE(light_##name, GLH_FAST_LIGHT, __VA_ARGS__)                                             \
    IN_MODE(careful_##name, GLH_FAST_CAREFUL, __VA_ARGS__)

#define RETURN_BY_MODE(name, otherwise, ...)                                                       \
    uint64_t mode = GLH_PEEK(glh_liveness.fast_mode);                                              \
    if (GLH_UNLIKELY(bytes >= GLH_SMALL_BYTES))                                                    \
        return otherwise;                                                                          \
    if (mode & GLH_FAST_LIGHT)                                                                     \
        return light_##name(__VA_ARGS__, mode);                                                    \
    if (mode & GLH_FAST_EXACT)                                                                     \
        return exact_##name(__VA_ARGS__, mode);                                                    \
    return mode ? careful_##name(__VA_ARGS__, mode) : (otherwise)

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

GLH_INLINE void *move(struct glh_thread_state *thread, void *block, size_t bytes,
                      enum glh_fast_mode mode)
{
    uint8_t *entry;
    struct glh_tag_slot *slot = mode == GLH_FAST_CAREFUL && glh_is_buffered()
                                    ? NULL
                                    : glh_fast_find(thread, (uintptr_t)block, &entry, mode);
    if (GLH_UNLIKELY(!slot))
        return move_any(block, bytes);
    GLH_STORE(*entry, 0);
    void *moved = glh_next.realloc(block, bytes);
    if (GLH_UNLIKELY((!moved && bytes) || !glh_fast_count_free(thread, slot, mode)))
        glh_free_or_restore(thread,
                            (struct glh_live_block){(uintptr_t)block, glh_tag_bytes(slot->tag),
                                                    glh_tag_context(slot->tag)},
                            moved || !bytes);
    return moved;
}

FAST(move, GLH_FROM_REALLOC, move(thread, block, bytes, this_mode), any_realloc(block, bytes),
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

GLH_INLINE void free_block(void *block, enum glh_fast_mode mode)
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

GENERAL void light_free(void *block)
{
    free_block(block, GLH_FAST_LIGHT);
}

GENERAL void careful_free(void *block)
{
    if (glh_is_buffered() && glh_fast_thread())
        glh_drain_before_free(GLH_THIS_CALL());
    if (GLH_LIKELY(GLH_PEEK(glh_liveness.fast_mode)))
        free_block(block, GLH_FAST_CAREFUL);
    else
        any_free(block);
}

GLH_EXPORT void free(void *block)
{
    uint64_t mode = GLH_PEEK(glh_liveness.fast_mode);
    if (GLH_UNLIKELY(!block))
        return;
    if (mode & GLH_FAST_LIGHT)
        light_free(block);
    else if (GLH_LIKELY(mode & GLH_FAST_EXACT))
        free_block(block, GLH_FAST_EXACT);
    else
        careful_free(block);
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
