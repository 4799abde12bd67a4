/* A database's one segment, which is carved into tables. Each worker uses only one of them. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

struct header {
    size_t used, capacity;
};

struct buffer {
    long page, pins, spare[6];
};

struct lock {
    int holder, waiters;
    long grants;
};

enum { SEGMENT_BYTES = 32 << 20, COUNT = 1 << 18 };

struct header *segment;
struct buffer *buffers;
struct lock *locks;

NOINLINE static void *carve(size_t bytes)
{
    segment->used += bytes;
    return (char *)segment + segment->used - bytes;
}

NOINLINE void pin(struct buffer *buffer)
{
    __atomic_fetch_add(&buffer->pins, 1, __ATOMIC_RELAXED);
}

NOINLINE void pin_buffers(void)
{
    uint64_t state = 1;
    SPEND (0.4)
        for (int i = 0; i < 10000; i++)
            pin(&buffers[xorshift(&state) % COUNT]);
}

NOINLINE void take_locks(void)
{
    uint64_t state = 1;
    SPEND (0.2)
        for (int i = 0; i < 10000; i++)
            __atomic_fetch_add(&locks[xorshift(&state) % COUNT].grants, 1, __ATOMIC_RELAXED);
}

int main(void)
{
#ifdef PRIVATE
    segment = calloc(1, SEGMENT_BYTES);
#else
    segment = mmap(NULL, SEGMENT_BYTES, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
#endif
    *segment = (struct header){4096, SEGMENT_BYTES};
    buffers = carve(COUNT * sizeof *buffers);
    locks = carve(COUNT * sizeof *locks);
    for (int worker = 0; worker < 2; worker++) {
        if (fork() == 0) {
            (worker ? take_locks : pin_buffers)();
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}
