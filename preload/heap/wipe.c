#include "preload/heap/wipe.h"

#include <linux/futex.h>
#include <string.h>

#include "base/loaded_object.h"
#include "preload/core/next.h"

enum { FEW_PAGES = 4 * GLH_SMALLEST_PAGE, BATCH_PAGES = 256 };

/* A program may use all that this reports. NULL if it is another allocator's. */
static size_t (*usable_size)(void *);

uint32_t glh_is_scanning;

void glh_wiping_start(void)
{
    struct dl_find_object allocator, other;
    if (glh_find_object((uintptr_t)glh_next.malloc, &allocator) &&
        glh_find_object((uintptr_t)malloc_usable_size, &other) &&
        allocator.dlfo_link_map == other.dlfo_link_map)
        usable_size = malloc_usable_size;
    glh_set_extra(GLH_WIPES_BLOCKS, true);
}

/* Pages that were never touched hold nothing, and must go on costing nothing. */
static void wipe_resident(uintptr_t start, uintptr_t end)
{
    for (uintptr_t page = glh_page_down(start); page < end;) {
        uint8_t resident[BATCH_PAGES] = {0};
        size_t count = GLH_MIN((end - page + glh_page_bytes() - 1) / glh_page_bytes(), BATCH_PAGES);
        GLH_SYSCALL(__NR_mincore, page, count * glh_page_bytes(), resident);
        for (size_t i = 0; i < count; i++, page += glh_page_bytes()) {
            uintptr_t first = GLH_MAX(page, start);
            if (resident[i] & 1)
                memset((void *)first, 0, GLH_MIN(page + glh_page_bytes(), end) - first);
        }
    }
}

void glh_wipe(void *block, uint64_t kept, uint64_t bytes)
{
    if (!block || kept >= bytes)
        return;
    if (bytes - kept <= FEW_PAGES)
        memset((char *)block + kept, 0, bytes - kept);
    else
        wipe_resident((uintptr_t)block + kept, (uintptr_t)block + bytes);
}

void glh_wait_for_scan(void)
{
    while (GLH_LOAD(glh_is_scanning))
        GLH_SYSCALL(__NR_futex, &glh_is_scanning, FUTEX_WAIT_PRIVATE, true, NULL);
}

static void begin_move(void)
{
    for (;;) {
        GLH_STORE_FENCED(glh_self->moves_block, true);
        if (!GLH_LOAD(glh_is_scanning))
            return;
        GLH_STORE(glh_self->moves_block, false);
        glh_wait_for_scan();
    }
}

uint64_t glh_before_move(void *block)
{
    begin_move();
    if (!block)
        return 0;
    bool is_known = glh_blocks_find(&glh_process.heap, (uintptr_t)block).start == (uintptr_t)block;
    return is_known && usable_size ? usable_size(block) : UINT64_MAX;
}

void *glh_after_move(void *block, uint64_t kept, uint64_t bytes)
{
    glh_wipe(block, kept, bytes);
    GLH_STORE(glh_self->moves_block, false);
    return block;
}
