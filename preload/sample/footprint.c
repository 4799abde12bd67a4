#include "preload/sample/footprint.h"

#include <errno.h>
#include <time.h>

#include "preload/core/memory.h"
#include "preload/core/output.h"
#include "preload/core/system.h"
#include "sampler/sampler.h"

enum {
    MOST_PAGES_A_CALL = 4096,
    REST_OVER_WORK = 2000, /* keeps the cost at 0.05% */
};

extern GLH_PRIVATE char __bss_start[], _end[];

/* The kernel refuses a range with a hole, so the steps shrink at one and grow after it. */
static uint64_t resident_bytes(uintptr_t start, uintptr_t end)
{
    uint8_t states[MOST_PAGES_A_CALL];
    uint64_t page = glh_page_bytes(), resident = 0, step = MOST_PAGES_A_CALL;
    for (start = glh_page_down(start); start < end;) {
        uint64_t pages = GLH_MIN(step, (end - start + page - 1) / page);
        long result = GLH_SYSCALL(__NR_mincore, start, pages * page, states);
        if (result != 0 && result != -ENOMEM)
            return 0;
        for (uint64_t i = 0; result == 0 && i < pages; i++)
            resident += states[i] & 1; // NOLINT(clang-analyzer-core.*): the kernel fills it
        start += result == 0 || pages == 1 ? pages * page : 0;
        step = result == 0 ? GLH_MIN(2 * step, MOST_PAGES_A_CALL) : (pages + 1) / 2;
    }
    return resident * page;
}

/* Of a file, mincore tells what the page cache has, and not what the process maps. */
static uint64_t footprint(void)
{
    const struct glh_writer *writer = &glh_output.writer;
    uintptr_t start, end, recording = (uintptr_t)writer->header;
    glh_our_memory(&start, &end);
    uint64_t data = resident_bytes((uintptr_t)__bss_start, (uintptr_t)_end);
    if (!data)
        return 0;
    return data + (uint64_t)GLH_LOAD(writer->resident_slots) * GLH_SLOT_BYTES +
           resident_bytes(start, GLH_MIN(recording, end)) +
           resident_bytes(GLH_MAX(recording + glh_output.bytes, start), end);
}

void glh_footprint_note(bool at_once)
{
    static uint64_t due_ns;
    uint64_t now_ns = glh_clock_ns(CLOCK_MONOTONIC), due = GLH_LOAD(due_ns);
    bool is_unseen = !GLH_LOAD(glh_output.figures[GLH_OWN_BYTES]->number);
    if (!(at_once || is_unseen || now_ns >= due) || !glh_sampling_may_take_risks() ||
        !GLH_SWAP_IF(due_ns, &due, now_ns + GLH_SECOND))
        return;
    uint64_t bytes = footprint();
    if (bytes > GLH_LOAD(glh_output.figures[GLH_OWN_BYTES]->number))
        glh_set_figure(GLH_OWN_BYTES, bytes);
    uint64_t rest_ns = (glh_clock_ns(CLOCK_MONOTONIC) - now_ns) * REST_OVER_WORK;
    GLH_STORE(due_ns, now_ns + GLH_MIN(rest_ns, 60 * GLH_SECOND));
}
