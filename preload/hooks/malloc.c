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
#define FAST(name, parameters, origin, bytes, allocation, otherwise)                               \
    GENERAL void *light_##name parameters                                                          \
    {                                                                                              \
        GLH_RETURN_FAST(origin, bytes, true, allocation, otherwise);                               \
    }                                                                                              \
    GENERAL void *exact_##name parameters                                                          \
    {                                                                                              \
        GLH_RETURN_FAST(origin, bytes, false, allocation, otherwise);                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

FAST(malloc, (size_t bytes), GLH_FROM_MALLOC, bytes, glh_next.malloc(bytes), any_malloc(bytes))

GLH_EXPORT void *malloc(size_t bytes)
{
    return bytes < glh_liveness.light_below ? light_malloc(bytes) : exact_malloc(bytes);
}

FAST(calloc, (size_t count, size_t each, size_t bytes), GLH_FROM_CALLOC, bytes,
     glh_next.calloc(count, each), any_calloc(count, each))

GLH_EXPORT void *calloc(size_t count, size_t each)
{
    size_t bytes = product_or_most(count, each);
    return bytes < glh_liveness.light_below ? light_calloc(count, each, bytes)
                                            : exact_calloc(count, each, bytes);
}

GENERAL void *move_any(void *block, size_t bytes)
{
    struct glh_live_block old = glh_untag(block);
    void *moved = glh_next.realloc(block, bytes);
    glh_free_or_restore(glh_self, old, moved || !bytes);
    return moved;
}

GLH_INLINE void *move(void *block, size_t bytes, bool is_light)
{
    uintptr_t start = (uintptr_t)block;
    uint16_t *entry = glh_code_at(&glh_process.heap, &glh_self->near, start);
    unsigned code = entry ? GLH_PEEK(*entry) : 0;
    uint32_t tag = is_light ? 0 : GLH_PEEK(glh_palette[code]);
    if (glh_is_buffered() ||
        !(is_light ? glh_is_uncounted(code, start) : tag && glh_tag_is_for(tag, start)))
        return move_any(block, bytes);
    __atomic_store_n(entry, 0, __ATOMIC_RELAXED);
    void *moved = glh_next.realloc(block, bytes);
    struct glh_live_block old = glh_tagged_block(start, tag);
    if (GLH_UNLIKELY(!moved && bytes))
        __atomic_store_n(entry, code, __ATOMIC_RELAXED);
    else if (!is_light && GLH_UNLIKELY(!glh_fast_count_free(glh_self, old)))
        glh_count_free(glh_self, old);
    return moved;
}

FAST(move, (void *block, size_t bytes), GLH_FROM_REALLOC, bytes,
     move(block, bytes, glh_process.heap.is_light), any_realloc(block, bytes))

/* Interpreters make all their allocations this way. */
FAST(first, (size_t bytes), GLH_FROM_MALLOC, bytes, glh_next.realloc(NULL, bytes),
     any_realloc(NULL, bytes))

GLH_EXPORT void *realloc(void *block, size_t bytes)
{
    bool is_light = bytes < glh_liveness.light_below;
    if (!block)
        return is_light ? light_first(bytes) : exact_first(bytes);
    if (GLH_UNLIKELY(glh_is_bootstrap_block(block)))
        return any_realloc(block, bytes);
    return is_light ? light_move(block, bytes) : exact_move(block, bytes);
}

GLH_INLINE void free_block(void *block)
{
    struct glh_thread_state *thread = glh_fast_thread();
    if (GLH_LIKELY(thread)) {
        glh_set_hook(thread, GLH_THIS_CALL());
        if (GLH_LIKELY(glh_fast_free(thread, (uintptr_t)block))) {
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
    free_block(block);
}

GLH_EXPORT void free(void *block)
{
    if (GLH_UNLIKELY(!block))
        return;
    if (glh_is_buffered())
        free_after_draining(block);
    else
        free_block(block);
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
