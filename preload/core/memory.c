#include "preload/core/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum { ARENA_BYTES = 516 * 1024 /* 32 of the block map's leaves, and the header */ };
enum { LIMIT_SHARE = 16, LEAST_BUDGET = 4 << 20 };
enum { HUGE_PAGE_BYTES = 2 << 20, DENSE_REFUSALS = 512 };

/* Only a hint. The kernel puts programs, heaps and mappings far above or below it. */
static const uintptr_t first_hint = 0x2c0000000000;
static uintptr_t hinted_bytes;
static uint64_t mapped_bytes, known_limit = RLIM_INFINITY;
static bool is_unbounded;

bool glh_locks_new_mappings;

static struct arena {
    _Alignas(16) size_t used;
} * arena;

uint64_t glh_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    GLH_SYSCALL(__NR_prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur;
}

uint64_t glh_memory_limit(void)
{
    uint64_t space = glh_limit(RLIMIT_AS), data = glh_limit(RLIMIT_DATA);
    GLH_STORE(known_limit, GLH_MIN(space, data));
    return GLH_MIN(space, data);
}

static uint64_t budget_under(uint64_t limit)
{
    return is_unbounded ? UINT64_MAX : GLH_MAX(limit / LIMIT_SHARE, LEAST_BUDGET);
}

bool glh_memory_is_plentiful(size_t bytes)
{
    return GLH_LOAD(mapped_bytes) + bytes <= budget_under(GLH_LOAD(known_limit)) / 8 * 5;
}

void glh_memory_lift_budget(void)
{
    is_unbounded = true;
}

static long map_at(uintptr_t hint, size_t bytes)
{
    return GLH_SYSCALL(__NR_mmap, hint, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

/* A mapping that was unlocked while it was small stays so as it grows. */
static long map_unlocked(uintptr_t hint, size_t bytes)
{
    long page = map_at(hint, glh_page_bytes());
    if (glh_syscall_failed(page))
        return page;
    GLH_SYSCALL(__NR_munlock, page, glh_page_bytes());
    long start = GLH_SYSCALL(__NR_mremap, page, glh_page_bytes(), bytes, MREMAP_MAYMOVE);
    if (glh_syscall_failed(start))
        GLH_SYSCALL(__NR_munmap, page, glh_page_bytes());
    return start;
}

void *glh_map(size_t bytes)
{
    bytes = glh_page_up(bytes);
    /* A refusal can come at every allocation, so it must not take a system call. */
    uint64_t total = GLH_ADD(mapped_bytes, bytes);
    if (total > budget_under(GLH_LOAD(known_limit)) || total > budget_under(glh_memory_limit())) {
        GLH_ADD(mapped_bytes, -bytes);
        return NULL;
    }
    uintptr_t end = GLH_ADD(hinted_bytes, bytes), hint = first_hint + end - bytes;
    long start = GLH_LOAD(glh_locks_new_mappings) ? map_unlocked(hint, bytes) : map_at(hint, bytes);
    if (glh_syscall_failed(start)) {
        GLH_SWAP_IF(hinted_bytes, &end, end - bytes);
        GLH_ADD(mapped_bytes, -bytes);
        return NULL;
    }
    /* Our tables are sparse: huge pages would multiply their size. */
    GLH_SYSCALL(__NR_madvise, start, bytes, MADV_NOHUGEPAGE);
    return (void *)start;
}

void glh_unmap(void *start, size_t bytes)
{
    if (bytes && GLH_SYSCALL(__NR_munmap, start, bytes) == 0)
        GLH_ADD(mapped_bytes, -glh_page_up(bytes));
}

void *glh_allocate(size_t bytes)
{
    if (bytes > ARENA_BYTES / 4)
        return glh_map(bytes);
    bytes = (bytes + 15) & -(size_t)16;
    struct arena *current = GLH_LOAD(arena);
    if (current) {
        size_t end = GLH_ADD(current->used, bytes);
        if (end <= ARENA_BYTES)
            return (char *)current + end - bytes;
    }
    struct arena *fresh = glh_map(ARENA_BYTES);
    if (!fresh)
        return NULL;
    fresh->used = sizeof *fresh + bytes;
    if (GLH_SWAP_IF(arena, &current, fresh))
        return fresh + 1;
    glh_unmap(fresh, ARENA_BYTES);
    return glh_allocate(bytes);
}

void *glh_allocate_once(void **slot, size_t bytes)
{
    void *held = GLH_LOAD(*slot);
    if (held)
        return held;
    void *fresh = glh_allocate(bytes);
    return fresh && !GLH_SWAP_IF(*slot, &held, fresh) ? held : fresh;
}

static uintptr_t map_huge_page(void)
{
    uintptr_t area = (uintptr_t)glh_map(2 * HUGE_PAGE_BYTES);
    if (!area)
        return 0;
    uintptr_t page = (area + HUGE_PAGE_BYTES - 1) & -(uintptr_t)HUGE_PAGE_BYTES;
    glh_unmap((void *)area, page - area);
    glh_unmap((void *)(page + HUGE_PAGE_BYTES), area + HUGE_PAGE_BYTES - page);
    GLH_SYSCALL(__NR_madvise, page, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return page;
}

void *glh_allocate_dense(void)
{
    static uintptr_t next_piece;
    static uint32_t refusals;
    if (glh_next_id(&refusals, DENSE_REFUSALS))
        return NULL;
    uintptr_t piece = GLH_LOAD(next_piece);
    while (piece % HUGE_PAGE_BYTES)
        if (GLH_SWAP_IF(next_piece, &piece, piece + GLH_DENSE_BYTES))
            return (void *)piece;
    piece = map_huge_page();
    if (piece)
        GLH_STORE(next_piece, piece + GLH_DENSE_BYTES);
    return (void *)piece;
}

bool glh_is_our_memory(uintptr_t address)
{
    return address - first_hint < GLH_LOAD(hinted_bytes);
}

void glh_our_memory(uintptr_t *start, uintptr_t *end)
{
    *start = first_hint;
    *end = first_hint + GLH_LOAD(hinted_bytes);
}
