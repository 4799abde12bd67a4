#include "preload/core/memory.h"

#include <sys/mman.h>

enum { ARENA_BYTES = 516 * 1024 /* sixteen of the block map's leaves, and the header */ };
enum { HUGE_PAGE_BYTES = 2 << 20, DENSE_REFUSALS = 256 };

/* Only a hint. The kernel puts programs, heaps and mappings far above or below it. */
static const uintptr_t first_hint = 0x2c0000000000;
static uintptr_t hinted_bytes;

static struct arena {
    _Alignas(16) size_t used;
} * arena;

void *glh_map(size_t bytes)
{
    bytes = glh_page_up(bytes);
    uintptr_t end = GLH_ADD(hinted_bytes, bytes);
    long start = GLH_SYSCALL(__NR_mmap, first_hint + end - bytes, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (glh_syscall_failed(start)) {
        GLH_SWAP_IF(hinted_bytes, &end, end - bytes);
        return NULL;
    }
    /* Our tables are sparse: huge pages would multiply their size. */
    GLH_SYSCALL(__NR_madvise, start, bytes, MADV_NOHUGEPAGE);
    return (void *)start;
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
    GLH_STORE(arena, fresh);
    return fresh + 1;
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
    GLH_SYSCALL(__NR_munmap, area, page - area);
    GLH_SYSCALL(__NR_munmap, page + HUGE_PAGE_BYTES, area + HUGE_PAGE_BYTES - page);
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
