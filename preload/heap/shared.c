#include "preload/heap/shared.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "preload/core/output.h"
#include "preload/heap/contexts.h"

enum { MOST_MAPPINGS = 8192, FILE_BYTES_A_MAPPING = 1024 };

struct entry {
    struct glh_shared_mapping record; /* a child's recording replaces the one that `stored` is in */
    struct glh_shared_mapping *stored;
};

static struct glh_ranges live = {.is_scattered = true}; /* the contexts are ids of entries */
static struct entry *entries;
static uint32_t last_id;

struct glh_shared_mapping glh_shared_anonymous(void)
{
    static uint64_t count;
    uint64_t unique = glh_mix(glh_output.start_ns + GLH_ADD(count, 1));
    return (struct glh_shared_mapping){.device = GLH_DEVICE_ANONYMOUS,
                                       .inode = unique ^ (uint64_t)glh_process.pid};
}

/* Each mapping of a device such as /dev/zero is new memory, which only forks pass on. */
struct glh_shared_mapping glh_shared_file(int descriptor, uint64_t offset)
{
    struct stat status = {0};
    if (glh_process.files_forbidden ||
        GLH_SYSCALL(__NR_newfstatat, descriptor, "", &status, AT_EMPTY_PATH) != 0)
        glh_count(GLH_LOST_MAPPINGS, 1);
    if (!S_ISREG(status.st_mode))
        return glh_shared_anonymous();
    return (struct glh_shared_mapping){
        .device = status.st_dev, .inode = status.st_ino, .offset = offset};
}

static struct glh_shared_mapping from_address(struct glh_shared_mapping mapping, uintptr_t address)
{
    mapping.offset += address - mapping.start;
    return mapping;
}

struct glh_shared_mapping glh_shared_at(uintptr_t address)
{
    uint32_t id = glh_ranges_find(&live, address, address + 1).context;
    return id ? from_address(entries[id - 1].record, address) : (struct glh_shared_mapping){0};
}

static void store(struct entry *entry)
{
    struct glh_context *context = glh_context_with_id(entry->record.owner);
    entry->stored = context && glh_writer_has_room(&glh_output.writer) && glh_context_write(context)
                        ? glh_write(&glh_output.writer, GLH_CHUNK_MAPPINGS, &entry->record)
                        : NULL;
    if (!entry->stored)
        glh_count(GLH_LOST_MAPPINGS, 1);
}

static void add_at(struct glh_live_block block, struct glh_shared_mapping memory, uint64_t now_ns)
{
    uint32_t id = glh_next_id(
        &last_id, (uint32_t)GLH_MIN(glh_output.bytes / FILE_BYTES_A_MAPPING, MOST_MAPPINGS));
    if (!id || !glh_allocate_once((void **)&entries, MOST_MAPPINGS * sizeof *entries)) {
        glh_count(GLH_LOST_MAPPINGS, 1);
        return;
    }
    entries[id - 1].record = (struct glh_shared_mapping){
        id,           block.context, block.start, block.bytes, memory.device,
        memory.inode, memory.offset, now_ns};
    store(&entries[id - 1]);
    glh_ranges_add(&live, (struct glh_live_block){block.start, block.bytes, id});
}

void glh_shared_add(struct glh_live_block block, struct glh_shared_mapping memory)
{
    add_at(block, memory, glh_now_ns());
}

static void keep_part(struct glh_shared_mapping whole, uintptr_t start, uintptr_t end,
                      uint64_t now_ns)
{
    if (start < end)
        add_at((struct glh_live_block){start, end - start, whole.owner}, from_address(whole, start),
               now_ns);
}

/* Ends the mapping, and returns it; the id is 0 if another thread did. */
static struct glh_shared_mapping take(uintptr_t start, uint64_t now_ns)
{
    uint32_t id = glh_ranges_take(&live, start).context;
    if (id && entries[id - 1].stored)
        GLH_STORE(entries[id - 1].stored->to_ns, now_ns);
    return id ? entries[id - 1].record : (struct glh_shared_mapping){0};
}

static bool cut(struct glh_live_block found, void *context)
{
    const uintptr_t *hole = context;
    uint64_t now_ns = glh_now_ns();
    struct glh_shared_mapping whole = take(found.start, now_ns);
    if (whole.id) {
        keep_part(whole, whole.start, hole[0], now_ns);
        keep_part(whole, hole[1], whole.start + whole.bytes, now_ns);
    }
    return true;
}

void glh_shared_cut(uintptr_t start, uintptr_t end)
{
    glh_ranges_visit(&live, start, end, cut, (uintptr_t[]){start, end});
}

void glh_shared_retag(struct glh_live_block block)
{
    uint64_t now_ns = glh_now_ns();
    struct glh_shared_mapping whole = take(block.start, now_ns);
    if (whole.id)
        add_at(block, whole, now_ns);
}

static bool inherit(struct glh_live_block found, void *unused)
{
    (void)unused;
    entries[found.context - 1].record.from_ns = 0;
    store(&entries[found.context - 1]);
    return true;
}

void glh_shared_write(void)
{
    glh_ranges_visit(&live, 0, UINTPTR_MAX, inherit, NULL);
}
