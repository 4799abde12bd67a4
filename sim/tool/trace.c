#include "sim/tool/trace.h"

#include "arch_syscall.h"
#include "format/trace_events.h"
#include "sim/tool/calls.h"
#include "sim/tool/objects.h"

enum { MAX_EXTRA_BYTES = 4000, OWNER_DEPTH = 32, SET_STATUS_FLAGS = 4 /* F_SETFL */ };

static struct {
    struct glh_packet head;
    uint8_t events[GLH_PACKET_BYTES - sizeof(struct glh_packet)];
} packet;

static int pipe_descriptor = -1;
static uint64_t forks;
static struct glh_counts described_owners = GLH_COUNTS_OF(bool);

void glh_trace_flush(void)
{
    if (!packet.head.bytes)
        return;
    long result;
    do
        result = GLH_SYSCALL(__NR_write, pipe_descriptor, &packet,
                             sizeof packet.head + packet.head.bytes);
    while (result == -VKI_EINTR);
    packet.head.bytes = 0;
    if (result < 0)
        pipe_descriptor = -1;
}

static void send_with(struct glh_trace_event event, const void *extra, size_t bytes)
{
    if (pipe_descriptor < 0)
        return;
    bytes = VG_MIN(bytes, MAX_EXTRA_BYTES);
    event.extra_bytes = (uint16_t)(extra ? bytes / 8 * 8 + 8 : 0);
    event.thread = event.thread ? event.thread : (uint16_t)glh_run.thread->number;
    if (packet.head.bytes + sizeof event + event.extra_bytes > sizeof packet.events)
        glh_trace_flush();
    uint8_t *at = packet.events + packet.head.bytes;
    __builtin_memcpy(at, &event, sizeof event);
    if (extra) {
        VG_(memset)(at + sizeof event, 0, event.extra_bytes);
        VG_(memcpy)(at + sizeof event, extra, bytes);
    }
    packet.head.bytes += sizeof event + event.extra_bytes;
}

static void send(struct glh_trace_event event)
{
    send_with(event, NULL, 0);
}

void glh_trace_open(const char *fifo)
{
    /* Without O_NONBLOCK, a process that outlives the reader would wait here for ever. */
    long opened = GLH_SYSCALL(__NR_openat, VKI_AT_FDCWD, fifo, VKI_O_WRONLY | VKI_O_NONBLOCK);
    if (opened < 0)
        return;
    GLH_SYSCALL(__NR_fcntl, opened, SET_STATUS_FLAGS, 0);
    pipe_descriptor = VG_(safe_fd)((Int)opened);
    packet.head.pid = (uint32_t)VG_(getpid)();
    send((struct glh_trace_event){GLH_TRACE_START});
}

void glh_trace_end(void)
{
    send((struct glh_trace_event){GLH_TRACE_END, .place = glh_calls_executed()});
    glh_trace_flush();
}

void glh_trace_access(const struct glh_site *site, uint64_t address)
{
    struct glh_object_at object = glh_object_at(address);
    struct glh_trace_event event = {GLH_TRACE_ACCESS,
                                    site->access,
                                    glh_object_id_target(object.object_id),
                                    (uint8_t)(site->head.last_byte + 1),
                                    .place = glh_counts_key(site).a,
                                    .address = address,
                                    .base = object.range.start,
                                    .holder = object.range.owner};
    if (event.target == GLH_TARGET_STACK &&
        !glh_calls_find_frame(glh_run.threads[object.range.owner].calls, address, &event.base,
                              &event.holder))
        event.holder = 0;
    send(event);
}

void glh_trace_module(uint32_t number, uint64_t bias, const char *path)
{
    send_with((struct glh_trace_event){GLH_TRACE_MODULE, .base = bias, .holder = number}, path,
              VG_(strlen)(path));
}

static void describe_owner(uint32_t owner, enum glh_layer layer, const char *name)
{
    bool *is_described = glh_counts_at(&described_owners, (struct glh_row_key){owner});
    if (*is_described)
        return;
    *is_described = true;
    struct glh_trace_event event = {GLH_TRACE_OWNER, name != NULL, layer, .holder = owner};
    glh_instruction_id places[OWNER_DEPTH];
    if (name)
        send_with(event, name, VG_(strnlen)(name, MAX_EXTRA_BYTES));
    else
        send_with(event, places, glh_calls_list(places, OWNER_DEPTH) * sizeof *places);
}

void glh_trace_add(struct glh_guest_range block, enum glh_layer layer, enum glh_origin origin,
                   const char *name)
{
    if (pipe_descriptor < 0)
        return;
    describe_owner(block.owner, layer, name);
    send((struct glh_trace_event){GLH_TRACE_ADD, origin, layer, .address = block.start,
                                  .base = block.bytes, .holder = block.owner});
}

void glh_trace_remove(uint64_t start, uint64_t bytes, enum glh_layer layer)
{
    send((struct glh_trace_event){GLH_TRACE_REMOVE, .target = layer, .address = start,
                                  .base = bytes});
}

void glh_trace_thread(ThreadId parent, ThreadId child)
{
    if (parent != VG_INVALID_THREADID)
        send((struct glh_trace_event){GLH_TRACE_THREAD, .thread = (uint16_t)parent,
                                      .holder = child});
}

void glh_trace_entry(glh_instruction_id function)
{
    send((struct glh_trace_event){GLH_TRACE_ENTRY, .place = function});
}

void glh_trace_mark(const char *text)
{
    send_with((struct glh_trace_event){GLH_TRACE_MARK, .place = glh_calls_executed()}, text,
              VG_(strnlen)(text, MAX_EXTRA_BYTES));
}

void glh_trace_before_fork(void)
{
    send((struct glh_trace_event){GLH_TRACE_FORK, .place = glh_calls_executed(), .base = ++forks});
    glh_trace_flush();
}

void glh_trace_in_child(void)
{
    uint32_t parent = packet.head.pid;
    packet.head.pid = (uint32_t)VG_(getpid)();
    send((struct glh_trace_event){GLH_TRACE_START, .place = glh_calls_executed(), .base = forks,
                                  .holder = parent});
    glh_trace_flush();
}
