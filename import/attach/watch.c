#include "import/attach/watch.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "util/each.h"

/* The ring is what any user may lock for each CPU. The stack's copy reaches most callers. */
enum { RING_BYTES = 512 << 10, STACK_COPY_BYTES = 8192, LONGEST_INTERVAL_NS = 20000000 };

struct ring {
    struct perf_event_mmap_page *page; /* NULL until an event opens on its CPU */
    int file;
};

struct glh_watch {
    struct glh_perf_event events[GLH_MOST_EVENTS];
    unsigned count;
    uint32_t rate;
    GArray *rings, *files;
    GHashTable *opened_on, *kinds; /* by an event's ID: a thread, and an index in `events` */
    GHashTable *sampled_by;        /* by thread: the thread whose events count for it */
};

glh_watch *glh_watch_new(const struct glh_choice *choice, bool on_exec)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    glh_watch *watch = g_new(glh_watch, 1);
    *watch = (glh_watch){.count = choice->plan.count,
                         .rate = choice->status.rate,
                         .rings = g_array_new(false, true, sizeof(struct ring)),
                         .files = g_array_new(false, false, sizeof(int)),
                         .opened_on = g_hash_table_new(NULL, NULL),
                         .kinds = g_hash_table_new(NULL, NULL),
                         .sampled_by = g_hash_table_new(NULL, NULL)};
    g_array_set_size(watch->rings, sysconf(_SC_NPROCESSORS_CONF));
    for (unsigned i = 0; i < watch->count; i++) {
        watch->events[i] = choice->plan.events[i];
        struct perf_event_attr *attr = &watch->events[i].attr, *leader = &watch->events[i].leader;
        attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
        attr->sample_stack_user = STACK_COPY_BYTES;
        attr->inherit = leader->inherit = attr->sample_id_all = true;
        attr->disabled = attr->enable_on_exec = leader->disabled = leader->enable_on_exec = on_exec;
        attr->mmap = attr->comm = attr->comm_exec = attr->task = i == 0;
        attr->wakeup_events = attr->remove_on_exec = 0;
    }
    return watch;
}

static size_t mapped_bytes(void)
{
    return sysconf(_SC_PAGESIZE) + RING_BYTES;
}

void glh_watch_free(glh_watch *watch)
{
    GLH_EACH (const struct ring, ring, watch->rings)
        if (ring->page)
            munmap(ring->page, mapped_bytes());
    GLH_EACH (const int, file, watch->files)
        close(*file);
    g_array_unref(watch->rings);
    g_array_unref(watch->files);
    g_hash_table_unref(watch->opened_on);
    g_hash_table_unref(watch->kinds);
    g_hash_table_unref(watch->sampled_by);
    g_free(watch);
}

static int open_event(glh_watch *watch, const struct perf_event_attr *attr, pid_t tid, int cpu,
                      int leader)
{
    int file = (int)syscall(SYS_perf_event_open, attr, tid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
    if (file >= 0)
        g_array_append_val(watch->files, file);
    return file;
}

static int open_on_cpu(glh_watch *watch, unsigned kind, pid_t tid, int cpu)
{
    const struct glh_perf_event *event = &watch->events[kind];
    int leader = event->has_leader ? open_event(watch, &event->leader, tid, cpu, -1) : -1;
    return event->has_leader && leader < 0 ? leader
                                           : open_event(watch, &event->attr, tid, cpu, leader);
}

static bool send_to_ring(struct ring *ring, int file)
{
    if (ring->page)
        return ioctl(file, PERF_EVENT_IOC_SET_OUTPUT, ring->file) == 0;
    void *page = mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *ring = (struct ring){page == MAP_FAILED ? NULL : page, file};
    return ring->page;
}

int glh_watch_add(glh_watch *watch, pid_t tid, bool *is_mapping)
{
    g_hash_table_insert(watch->sampled_by, GINT_TO_POINTER(tid), GINT_TO_POINTER(tid));
    guint opened = 0;
    int absent = 0;
    for (guint cpu = 0; cpu < watch->rings->len; cpu++) {
        for (unsigned kind = 0; kind < watch->count; kind++) {
            int file = open_on_cpu(watch, kind, tid, (int)cpu);
            /* The CPU is offline, or is another kind of core. */
            if (file < 0 && (errno == ENODEV || errno == ENOENT)) {
                absent = errno;
                continue;
            }
            *is_mapping = file >= 0;
            uint64_t id;
            if (file < 0 || ioctl(file, PERF_EVENT_IOC_ID, &id) != 0 ||
                !send_to_ring(&g_array_index(watch->rings, struct ring, cpu), file))
                return errno;
            g_hash_table_insert(watch->opened_on, GSIZE_TO_POINTER(id), GINT_TO_POINTER(tid));
            g_hash_table_insert(watch->kinds, GSIZE_TO_POINTER(id), GUINT_TO_POINTER(kind));
            opened++;
        }
    }
    *is_mapping = false;
    return opened ? 0 : absent;
}

bool glh_watch_has(const glh_watch *watch, pid_t tid)
{
    return g_hash_table_contains(watch->sampled_by, GINT_TO_POINTER(tid));
}

const struct glh_perf_event *glh_watch_event_of(glh_watch *watch,
                                                const struct perf_event_header *record, pid_t *pid)
{
    struct glh_perf_fields fields = glh_perf_body(record);
    void *id = GSIZE_TO_POINTER(glh_perf_take(&fields, 8));
    glh_perf_take(&fields, 8); /* the instruction */
    *pid = (pid_t)glh_perf_take(&fields, 4);
    void *tid = GSIZE_TO_POINTER(glh_perf_take(&fields, 4));
    void *opened_on = g_hash_table_lookup(watch->opened_on, id);
    if (!g_hash_table_contains(watch->sampled_by, tid))
        g_hash_table_insert(watch->sampled_by, tid, opened_on);
    return g_hash_table_lookup(watch->sampled_by, tid) == opened_on
               ? &watch->events[GPOINTER_TO_UINT(g_hash_table_lookup(watch->kinds, id))]
               : NULL;
}

void glh_watch_forget(glh_watch *watch, pid_t tid)
{
    g_hash_table_remove(watch->sampled_by, GINT_TO_POINTER(tid));
}

static void drain(const glh_watch *watch, struct perf_event_mmap_page *page,
                  struct glh_perf_order *order)
{
    static uint64_t whole[(UINT16_MAX + 1) / sizeof(uint64_t)];
    const char *data = (const char *)page + page->data_offset;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = page->data_tail; tail < head;) {
        size_t at = tail % RING_BYTES,
               bytes = ((const struct perf_event_header *)(data + at))->size;
        size_t first_part = MIN(bytes, RING_BYTES - at);
        memcpy(whole, data + at, first_part);
        memcpy((char *)whole + first_part, data, bytes - first_part);
        /* A source's events all have one layout. */
        glh_perf_order_add(order, &watch->events[0].attr, (const struct perf_event_header *)whole);
        tail += bytes;
    }
    __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

void glh_watch_drain(glh_watch *watch, struct glh_perf_order *order)
{
    GLH_EACH (const struct ring, ring, watch->rings)
        if (ring->page)
            drain(watch, ring->page, order);
    glh_perf_order_end_round(order);
}

uint64_t glh_watch_interval_ns(const glh_watch *watch)
{
    uint64_t samples_a_second = (uint64_t)watch->rate * watch->count;
    uint64_t until_full = UINT64_C(1000000000) * (RING_BYTES / STACK_COPY_BYTES) / samples_a_second;
    return MIN(until_full / 8, LONGEST_INTERVAL_NS);
}
