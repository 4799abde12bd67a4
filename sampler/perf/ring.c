#include "sampler/perf/ring.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "arch_syscall.h"
#include "sampler/memory.h"
#include "sampler/sample.h"

/* Rings are locked memory, of which a user has little. One that signals is read at every record. */
enum { SIGNALLING_PAGES = 2, SILENT_PAGES = 8, LONGEST_RECORD = 128 };

static long open_event(const struct perf_event_attr *attr, long leader)
{
    return GLH_SYSCALL(__NR_perf_event_open, attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/* Without PROT_WRITE the kernel would overwrite records that are still unread. */
static struct glh_open_failure map(long file, uint32_t data_bytes,
                                   struct perf_event_mmap_page **page)
{
    long address = GLH_SYSCALL(__NR_mmap, NULL, glh_page_bytes() + data_bytes,
                               PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (glh_syscall_failed(address))
        return (struct glh_open_failure){(int)-address, .mapping = true};
    *page = (struct perf_event_mmap_page *)address;
    return (struct glh_open_failure){0};
}

/* O_ASYNC comes last: before F_SETSIG the signal would be SIGIO, which kills. */
static long signal_this_thread(long file)
{
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)GLH_SYSCALL(__NR_gettid)};
    long result = GLH_SYSCALL(__NR_fcntl, file, F_SETOWN_EX, &owner);
    if (result == 0)
        result = GLH_SYSCALL(__NR_fcntl, file, F_SETSIG, GLH_SIGNAL);
    return result ? result : GLH_SYSCALL(__NR_fcntl, file, F_SETFL, O_ASYNC);
}

static struct glh_open_failure open_sampling(struct glh_ring *ring, const struct glh_event *event,
                                             long leader)
{
    long file = open_event(&event->attr, leader);
    if (file < 0)
        return (struct glh_open_failure){(int)-file};
    ring->data_bytes = (event->silent ? SILENT_PAGES : SIGNALLING_PAGES) * glh_page_bytes();
    struct glh_open_failure failure = map(file, ring->data_bytes, &ring->page);
    if (!failure.error && !event->silent)
        failure.error = (int)-signal_this_thread(file);
    GLH_SYSCALL(__NR_close, file);
    return failure;
}

/* The leader is mapped only to outlive its descriptor. */
static struct glh_open_failure open_group(struct glh_ring *ring, const struct glh_event *event)
{
    long leader = open_event(&event->leader, -1);
    if (leader < 0)
        return (struct glh_open_failure){(int)-leader};
    struct glh_open_failure failure = map(leader, 0, &ring->leader_page);
    if (!failure.error)
        failure = open_sampling(ring, event, leader);
    GLH_SYSCALL(__NR_close, leader);
    return failure;
}

struct glh_open_failure glh_ring_open(struct glh_ring *ring, const struct glh_event *event)
{
    struct glh_open_failure failure =
        event->led ? open_group(ring, event) : open_sampling(ring, event, -1);
    if (failure.error)
        glh_ring_close(ring);
    return failure;
}

void glh_ring_close(struct glh_ring *ring)
{
    if (ring->page)
        GLH_SYSCALL(__NR_munmap, ring->page, glh_page_bytes() + ring->data_bytes);
    if (ring->leader_page)
        GLH_SYSCALL(__NR_munmap, ring->leader_page, glh_page_bytes());
    *ring = (struct glh_ring){0};
}

struct glh_open_failure glh_event_try(const struct glh_event *event)
{
    struct glh_event idle = *event;
    idle.attr.disabled = true;
    struct glh_ring ring = {0};
    struct glh_open_failure failure = glh_ring_open(&ring, &idle);
    glh_ring_close(&ring);
    return failure;
}

/* Records are multiples of 8 bytes, so only their bodies can wrap round the end. */
static const struct perf_event_header *record_at(const struct glh_ring *ring, uint64_t position)
{
    return (const void *)((const char *)ring->page + glh_page_bytes() +
                          position % ring->data_bytes);
}

static void read_record(const struct glh_ring *ring, uint64_t position, size_t bytes,
                        glh_record_reader *read, void *context)
{
    uint64_t whole[LONGEST_RECORD / sizeof(uint64_t)];
    if (bytes > sizeof whole)
        return;
    size_t first_part = MIN(bytes, ring->data_bytes - position % ring->data_bytes);
    memcpy(whole, record_at(ring, position), first_part);
    memcpy((char *)whole + first_part, record_at(ring, 0), bytes - first_part);
    read(context, (const struct perf_event_header *)whole);
}

void glh_ring_drain(struct glh_ring *ring, glh_record_reader *read, void *context)
{
    if (!ring->page)
        return;
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->page->data_tail;
    while (tail < head && head - tail <= ring->data_bytes && tail % 8 == 0) {
        size_t bytes = record_at(ring, tail)->size;
        if (bytes < sizeof(struct perf_event_header) || bytes > head - tail)
            break;
        read_record(ring, tail, bytes, read, context);
        tail += bytes;
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}
