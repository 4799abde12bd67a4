#include "preload/leak/memory.h"

#include <fcntl.h>
#include <sys/uio.h>

#include "preload/core/sparse.h"
#include "preload/core/system.h"

enum { BATCH_PAGES = 512, FEW_CELLS = 4 * GLH_CELL };

static const uint64_t present_or_swapped = 3ULL << 62;

static bool copies;
static long own_tid, page_map;
static struct glh_sparse readable_cells;

static bool copy(uintptr_t address, void *buffer, size_t bytes)
{
    struct iovec to = {buffer, bytes}, from = {(void *)address, bytes};
    return GLH_SYSCALL(__NR_process_vm_readv, own_tid, &to, 1, &from, 1, 0) == (long)bytes;
}

bool glh_reading_begin(bool is_still)
{
    copies = !is_still;
    own_tid = GLH_SYSCALL(__NR_gettid);
    page_map =
        GLH_SYSCALL(__NR_openat, AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
    return glh_peek((uintptr_t)&own_tid);
}

void glh_reading_end(void)
{
    if (page_map >= 0)
        GLH_SYSCALL(__NR_close, page_map);
}

static bool is_readable(uintptr_t address)
{
    if (address >> GLH_ADDRESS_BITS)
        return false;
    bool *known = glh_sparse_find(&readable_cells, address >> GLH_CELL_SHIFT, sizeof *known);
    if (known && *known)
        return true;
    if (!glh_can_read(address))
        return false;
    known =
        glh_sparse_make(&readable_cells, GLH_CELL_SHIFT, address >> GLH_CELL_SHIFT, sizeof *known);
    if (known)
        *known = true;
    return true;
}

uintptr_t glh_peek(uintptr_t address)
{
    uintptr_t word = 0;
    if (address % GLH_WORD)
        return 0;
    if (copies)
        return copy(address, &word, GLH_WORD) ? word : 0;
    return is_readable(address) ? *(const uintptr_t *)address : 0;
}

static void visit_readable(struct glh_span span, glh_word_visitor *visit, void *context)
{
    uintptr_t buffer[GLH_CELL / GLH_WORD];
    uintptr_t start = (span.start + GLH_WORD - 1) & -GLH_WORD, last = span.end & -GLH_WORD;
    for (uintptr_t end; start < last; start = end) {
        end = GLH_MIN(last, (start | (GLH_CELL - 1)) + 1);
        if (copies ? copy(start, buffer, end - start) : is_readable(start))
            visit(start, copies ? buffer : (const uintptr_t *)start, (end - start) / GLH_WORD,
                  context);
    }
}

/* A process that has changed its user may not read its page map. mincore misses swapped pages. */
static void find_touched(uintptr_t first, size_t count, uint64_t entries[BATCH_PAGES])
{
    long bytes = (long)(count * sizeof *entries);
    if (GLH_SYSCALL(__NR_pread64, page_map, entries, bytes,
                    first / glh_page_bytes() * sizeof *entries) == bytes)
        return;
    uint8_t resident[BATCH_PAGES] = {0};
    bool is_known = GLH_SYSCALL(__NR_mincore, first, count * glh_page_bytes(), resident) == 0;
    for (size_t i = 0; i < count; i++)
        entries[i] = !is_known || resident[i] & 1 ? present_or_swapped : 0;
}

void glh_visit_mapped_words(struct glh_span span, glh_word_visitor *visit, void *context)
{
    uint64_t entries[BATCH_PAGES] = {0};
    for (uintptr_t page = glh_page_down(span.start); page < span.end;) {
        size_t count =
            GLH_MIN((span.end - page + glh_page_bytes() - 1) / glh_page_bytes(), BATCH_PAGES);
        find_touched(page, count, entries);
        for (size_t i = 0; i < count; i++, page += glh_page_bytes())
            if (entries[i] & present_or_swapped)
                visit_readable((struct glh_span){GLH_MAX(span.start, page),
                                                 GLH_MIN(span.end, page + glh_page_bytes())},
                               visit, context);
    }
}

void glh_visit_block_words(struct glh_span span, glh_word_visitor *visit, void *context)
{
    if (span.end - span.start > FEW_CELLS)
        glh_visit_mapped_words(span, visit, context);
    else
        visit_readable(span, visit, context);
}
