/* Mappings, which a program may split, replace and move as it likes; its break; shared memory. */
#include <linux/mman.h>
#include <stdarg.h>
#include <sys/mman.h>

#include "preload/core/next.h"
#include "preload/core/start.h"
#include "preload/heap/allocator.h"
#include "preload/heap/pools.h"
#include "preload/heap/shared.h"
#include "preload/heap/tagging.h"
#include "preload/sample/alternate_stack.h"

struct hole {
    uintptr_t start, end;
};

static uintptr_t end_of(const void *start, size_t bytes)
{
    return (uintptr_t)start + glh_page_up(bytes);
}

/* Not for the start-up, since a program's own malloc may be holding its lock. */
static bool is_recording(void)
{
    return GLH_LOAD(glh_process.state) == GLH_RUNNING && glh_process_ready();
}

static uint64_t keep_part(struct glh_live_block whole, uintptr_t start, uintptr_t end)
{
    struct glh_live_block part = {start, end - start, whole.context};
    return start < end && glh_ranges_add(&glh_process.mappings, part) ? part.bytes : 0;
}

static bool cut_mapping(struct glh_live_block found, void *context)
{
    const struct hole *hole = context;
    struct glh_live_block whole = glh_ranges_take(&glh_process.mappings, found.start);
    if (!whole.context)
        return true;
    uintptr_t end = whole.start + whole.bytes;
    uint64_t kept = keep_part(whole, whole.start, hole->start) + keep_part(whole, hole->end, end);
    uintptr_t first = GLH_MAX(whole.start, hole->start);
    glh_tell_simulator(GLH_REQUEST_BLOCK_REMOVE, first, GLH_MIN(end, hole->end) - first,
                       GLH_LAYER_MAPPING, 0, 0);
    /* The shared counters: a signal handler may unmap while its thread is at its own. */
    glh_counters_change(NULL, whole.context, 0, 0, !kept, (int64_t)(whole.bytes - kept));
    return true;
}

static void forget(const void *start, size_t bytes)
{
    struct hole hole = {(uintptr_t)start, end_of(start, bytes)};
    glh_drain_for_bytes(bytes);
    glh_ranges_visit(&glh_process.mappings, hole.start, hole.end, cut_mapping, &hole);
    glh_shared_cut(hole.start, hole.end);
    glh_pools_drop_within(hole.start, hole.end);
    struct glh_thread_state *thread = glh_self;
    if (thread) {
        thread->name_page = 0;
        glh_alternate_stack_notice_free(thread, hole.start, hole.end);
    }
}

/* `shared` is NULL for private memory. */
static void remember(const struct glh_hook_frame *call, enum glh_origin origin, void *start,
                     size_t bytes, bool is_file, const struct glh_shared_mapping *shared)
{
    forget(start, bytes);
    struct glh_live_block block = {(uintptr_t)start, bytes, GLH_ALLOCATORS_OWN};
    GLH_HOOK = {glh_is_allocator_code(call->return_address) ? NULL : glh_enter(call)};
    if (!hook.thread) {
        glh_ranges_add(&glh_process.mappings, block);
        return;
    }
    struct glh_context *context = glh_context_of_call(hook.thread, call, origin, false);
    block.context = glh_context_id(context);
    if (!context || !glh_ranges_add(&glh_process.mappings, block)) {
        glh_count(GLH_LOST_BLOCKS, 1);
        return;
    }
    context->maps_files |= is_file;
    glh_counters_change(NULL, context->id, 1, (int64_t)bytes, 0, 0);
    glh_announce_block(block, GLH_LAYER_MAPPING);
    if (shared)
        glh_shared_add(block, *shared);
    if (!is_file && GLH_ADD(glh_output.mapped_bytes, bytes) >= GLH_NOTABLE_BYTES)
        glh_output_want();
}

static void remember_new(const struct glh_hook_frame *call, void *start, size_t bytes, int flags,
                         int file, off_t offset)
{
    bool is_file = !(flags & MAP_ANONYMOUS);
    bool is_shared = (flags & MAP_TYPE) == MAP_SHARED || (flags & MAP_TYPE) == MAP_SHARED_VALIDATE;
    struct glh_shared_mapping memory =
        is_shared && is_file ? glh_shared_file(file, (uint64_t)offset) : glh_shared_anonymous();
    remember(call, GLH_FROM_MMAP, start, bytes, is_file, is_shared ? &memory : NULL);
    if (flags & MAP_HUGETLB)
        glh_count(GLH_HUGE_PAGE_CALLS, 1);
}

/* Until the next functions are known, the kernel is asked directly: dlsym may call malloc. */
#define FORWARD(name, ...)                                                                         \
    (glh_next.name ? (long)glh_next.name(__VA_ARGS__)                                              \
                   : glh_libc_result(GLH_SYSCALL(__NR_##name, __VA_ARGS__)))

GLH_EXPORT void *mmap(void *hint, size_t bytes, int protection, int flags, int file, off_t offset)
{
    void *start = (void *)FORWARD(mmap, hint, bytes, protection, flags, file, offset);
    if (start != MAP_FAILED && is_recording())
        remember_new(GLH_THIS_CALL(), start, bytes, flags, file, offset);
    return start;
}

GLH_EXPORT __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

GLH_EXPORT int munmap(void *start, size_t bytes)
{
    /* First: another thread may be given these addresses next. */
    if ((uintptr_t)start % glh_page_bytes() == 0 && !(end_of(start, bytes) >> GLH_ADDRESS_BITS) &&
        is_recording())
        forget(start, bytes);
    return (int)FORWARD(munmap, start, bytes);
}

GLH_EXPORT void *mremap(void *start, size_t bytes, size_t new_bytes, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *target = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
    va_end(rest);
    if (!is_recording())
        return (void *)FORWARD(mremap, start, bytes, new_bytes, flags, target);

    /* The call may fail, so the old tag goes afterwards, unless another thread has replaced it. */
    uintptr_t first = (uintptr_t)start;
    struct glh_live_block old = glh_ranges_find(&glh_process.mappings, first, first + 1);
    struct glh_shared_mapping memory = glh_shared_at(first);
    void *moved = (void *)FORWARD(mremap, start, bytes, new_bytes, flags, target);
    if (moved == MAP_FAILED)
        return moved;
    if (!(flags & MREMAP_DONTUNMAP) &&
        glh_ranges_find(&glh_process.mappings, first, first + 1).context == old.context)
        forget(start, bytes);
    const struct glh_context *context = glh_context_with_id(old.context);
    remember(GLH_THIS_CALL(), GLH_FROM_MREMAP, moved, new_bytes, !context || context->maps_files,
             memory.id ? &memory : NULL);
    return moved;
}

GLH_EXPORT int madvise(void *start, size_t bytes, int advice)
{
    if (advice == MADV_HUGEPAGE && is_recording())
        glh_count(GLH_HUGE_PAGE_CALLS, 1);
    return (int)FORWARD(madvise, start, bytes, advice);
}

extern void *__curbrk, *__sbrk(intptr_t);

/* glibc's malloc moves the break without coming here. */
static void note_break(const struct glh_hook_frame *call, char *before, intptr_t bytes)
{
    if (bytes > 0 && is_recording())
        remember(call, GLH_FROM_MMAP, before, bytes, false, NULL);
    else if (bytes < 0 && is_recording())
        forget(before + bytes, -bytes);
}

GLH_EXPORT void *sbrk(intptr_t bytes)
{
    void *before = (glh_next.sbrk ?: __sbrk)(bytes);
    if (before != MAP_FAILED)
        note_break(GLH_THIS_CALL(), before, bytes);
    return before;
}

GLH_EXPORT int brk(void *end)
{
    char *before = __curbrk;
    int result = GLH_NEXT(brk)(end);
    if (result == 0 && before)
        note_break(GLH_THIS_CALL(), before, (char *)__curbrk - before);
    return result;
}

GLH_EXPORT void *shmat(int id, const void *hint, int flags)
{
    void *start = GLH_NEXT(shmat)(id, hint, flags);
    struct shmid_ds segment = {0};
    /* The program's filter need not allow a call that it never makes. */
    if (start != MAP_FAILED && is_recording() && !glh_process.has_filter &&
        GLH_SYSCALL(__NR_shmctl, id, IPC_STAT, &segment) == 0)
        remember(
            GLH_THIS_CALL(), GLH_FROM_MMAP, start, segment.shm_segsz, false,
            &(struct glh_shared_mapping){.device = GLH_DEVICE_SYSTEM_V, .inode = (uint64_t)id});
    return start;
}

GLH_EXPORT int shmdt(const void *start)
{
    uintptr_t first = (uintptr_t)start;
    struct glh_live_block old = is_recording()
                                    ? glh_ranges_find(&glh_process.mappings, first, first + 1)
                                    : (struct glh_live_block){0};
    int result = GLH_NEXT(shmdt)(start);
    /* As with mremap, the tag goes afterwards unless another thread has replaced it. */
    if (result == 0 && old.context &&
        glh_ranges_find(&glh_process.mappings, first, first + 1).context == old.context)
        forget(start, old.bytes);
    return result;
}
