#include "sampler/perf/ring.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "arch_syscall.h"
#include "base/page.h"

/* Rings are locked memory, and count against the program's own io_uring buffers. So with more than
 * MANY_RINGS the next are half as large, and with four times as many, a quarter. A high
 * rate's rings shrink further, or they would leave none of the usual 8 MiB for later threads. */
enum { MANY_RINGS = 16, LARGE_RING_BYTES = 128 << 10, LEAST_RING_BYTES = 4 * GLH_RECORD_BYTES };

static atomic_uint open_rings;

static long open_event(const struct perf_event_attr *attr, int tid, long leader)
{
    return GLH_SYSCALL(__NR_perf_event_open, attr, tid, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/* Without PROT_WRITE the kernel would overwrite records that are still unread. */
static long map_event(long file, uint64_t data_bytes)
{
    return GLH_SYSCALL(__NR_mmap, NULL, glh_page_bytes() + data_bytes, PROT_READ | PROT_WRITE,
                       MAP_SHARED, file, 0);
}

static long map_zeros(void *place, uint64_t data_bytes)
{
    return GLH_SYSCALL(__NR_mmap, place, glh_page_bytes() + data_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place ? MAP_FIXED : 0), -1,
                       0);
}

static struct glh_open_failure mapping_failure(long result)
{
    return (struct glh_open_failure){(int)-result, .mapping = true};
}

static uint32_t at_least_a_ring(uint32_t bytes)
{
    return MAX(bytes, MAX(glh_page_bytes(), LEAST_RING_BYTES));
}

/* It is mapped elsewhere and then moved, since a failed mmap leaves a hole where it was to go. */
static struct glh_open_failure map_ring(struct glh_ring *ring, long file, uint32_t most_bytes)
{
    long place = ring->page ? (long)ring->page : map_zeros(NULL, at_least_a_ring(most_bytes));
    if (glh_syscall_failed(place))
        return mapping_failure(place);
    __atomic_store_n(&ring->page, (struct perf_event_mmap_page *)place, __ATOMIC_RELEASE);
    unsigned halvings = (open_rings >= MANY_RINGS) + (open_rings >= 4 * MANY_RINGS);
    uint32_t bytes =
        at_least_a_ring(halvings ? MIN(most_bytes, LARGE_RING_BYTES) >> halvings : most_bytes);
    long mapped;
    while ((mapped = map_event(file, bytes)) == -EPERM && bytes > at_least_a_ring(0))
        bytes /= 2;
    if (glh_syscall_failed(mapped))
        return mapping_failure(mapped);
    uint64_t whole = glh_page_bytes() + bytes;
    __atomic_store_n(&ring->data_bytes, bytes, __ATOMIC_RELEASE);
    open_rings++;
    long moved =
        GLH_SYSCALL(__NR_mremap, mapped, whole, whole, MREMAP_MAYMOVE | MREMAP_FIXED, place);
    if (!glh_syscall_failed(moved))
        return (struct glh_open_failure){0};
    GLH_SYSCALL(__NR_munmap, mapped, whole);
    return mapping_failure(moved);
}

static struct glh_open_failure
open_sampling(struct glh_ring *ring, const struct glh_perf_event *event, int tid, long leader)
{
    long file = open_event(&event->attr, tid, leader);
    if (file < 0)
        return (struct glh_open_failure){(int)-file};
    struct glh_open_failure failure = map_ring(ring, file, event->ring_bytes);
    GLH_SYSCALL(__NR_close, file);
    return failure;
}

/* The leader is mapped only to outlive its descriptor. */
static struct glh_open_failure open_group(struct glh_ring *ring, const struct glh_perf_event *event,
                                          int tid)
{
    long leader = open_event(&event->leader, tid, -1);
    if (leader < 0)
        return (struct glh_open_failure){(int)-leader};
    long page = map_event(leader, 0);
    struct glh_open_failure failure = mapping_failure(page);
    if (!glh_syscall_failed(page)) {
        ring->leader_page = (struct perf_event_mmap_page *)page;
        failure = open_sampling(ring, event, tid, leader);
    }
    GLH_SYSCALL(__NR_close, leader);
    return failure;
}

struct glh_open_failure glh_ring_open(struct glh_ring *ring, const struct glh_perf_event *event,
                                      int tid)
{
    struct glh_open_failure failure =
        event->has_leader ? open_group(ring, event, tid) : open_sampling(ring, event, tid, -1);
    if (failure.error)
        glh_ring_close(ring);
    return failure;
}

void glh_ring_close(struct glh_ring *ring)
{
    uint32_t bytes = __atomic_exchange_n(&ring->data_bytes, 0, __ATOMIC_ACQ_REL);
    if (bytes) {
        map_zeros(ring->page, bytes);
        open_rings--;
    }
    void *leader_page = __atomic_exchange_n(&ring->leader_page, NULL, __ATOMIC_ACQ_REL);
    if (leader_page)
        GLH_SYSCALL(__NR_munmap, leader_page, glh_page_bytes());
}

void glh_rings_after_fork(void)
{
    open_rings = 0;
}

struct glh_open_failure glh_event_try(const struct glh_perf_event *event)
{
    struct glh_perf_event idle = *event;
    idle.attr.disabled = true;
    idle.ring_bytes = 0;
    struct glh_ring ring = {0};
    struct glh_open_failure failure = glh_ring_open(&ring, &idle, 0);
    glh_ring_close(&ring);
    if (ring.page)
        GLH_SYSCALL(__NR_munmap, ring.page, glh_page_bytes() + at_least_a_ring(0));
    return failure;
}

/* The ring may be closed meanwhile, so each record is copied before it is trusted. */
void glh_ring_drain(struct glh_ring *ring, glh_record_reader *read, void *context)
{
    uint32_t size = __atomic_load_n(&ring->data_bytes, __ATOMIC_ACQUIRE);
    if (!size)
        return;
    const char *data = (const char *)ring->page + glh_page_bytes();
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->page->data_tail;
    while (tail < head && head - tail <= size && tail % 8 == 0) {
        union {
            struct perf_event_header header;
            uint64_t words[GLH_RECORD_BYTES / 8];
        } record;
        memcpy(&record.header, data + tail % size, sizeof record.header);
        size_t bytes = record.header.size, before_end = MIN(bytes, size - tail % size);
        if (bytes < sizeof record.header || bytes > MIN(head - tail, sizeof record))
            break;
        memcpy(&record, data + tail % size, before_end);
        memcpy((char *)&record + before_end, data, bytes - before_end);
        record.header.size = (uint16_t)bytes;
        read(context, &record.header);
        tail += bytes;
    }
    if (head != ring->page->data_tail) /* other threads keep reading this line */
        __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}
