#include "import/perf/spaces.h"

#include <sys/mman.h>

#include "import/perf/binary.h"
#include "util/each.h"

struct glh_perf_spaces {
    const struct glh_perf_header *header;
    int64_t written_ns;
    GHashTable *by_pid;
    GHashTable *thread_names;
    GPtrArray *modules;
    GStringChunk *names;
};

static int by_start(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct glh_perf_mapping *a = left, *b = right;
    return GLH_ORDER(a->start, b->start);
}

static void free_space(void *data)
{
    struct glh_perf_space *space = data;
    g_tree_unref(space->mappings);
    g_ptr_array_unref(space->modules);
    g_free(space);
}

static void free_module(void *data)
{
    struct glh_perf_module *module = data;
    g_free(module->path);
    g_free(module);
}

glh_perf_spaces *glh_perf_spaces_new(const struct glh_perf_header *header, int64_t written_ns)
{
    glh_perf_spaces *spaces = g_new(glh_perf_spaces, 1);
    *spaces = (glh_perf_spaces){.header = header,
                                .written_ns = written_ns,
                                .by_pid = g_hash_table_new_full(NULL, NULL, NULL, free_space),
                                .thread_names = g_hash_table_new(NULL, NULL),
                                .modules = g_ptr_array_new_with_free_func(free_module),
                                .names = g_string_chunk_new(4096)};
    return spaces;
}

void glh_perf_spaces_free(glh_perf_spaces *spaces)
{
    g_hash_table_unref(spaces->by_pid);
    g_hash_table_unref(spaces->thread_names);
    g_ptr_array_unref(spaces->modules);
    g_string_chunk_free(spaces->names);
    g_free(spaces);
}

static struct glh_perf_space *start_afresh(glh_perf_spaces *spaces, uint32_t pid)
{
    struct glh_perf_space *space = g_new0(struct glh_perf_space, 1);
    space->mappings = g_tree_new_full(by_start, NULL, g_free, NULL);
    space->modules = g_ptr_array_new();
    g_hash_table_insert(spaces->by_pid, GUINT_TO_POINTER(pid), space);
    return space;
}

struct glh_perf_space *glh_perf_space_of(glh_perf_spaces *spaces, uint32_t pid)
{
    return g_hash_table_lookup(spaces->by_pid, GUINT_TO_POINTER(pid)) ?: start_afresh(spaces, pid);
}

const char *glh_perf_thread_name(const glh_perf_spaces *spaces, uint32_t tid)
{
    return g_hash_table_lookup(spaces->thread_names, GUINT_TO_POINTER(tid));
}

static int overlap(const void *mapping, const void *range)
{
    const struct glh_perf_mapping *held = mapping, *wanted = range;
    return wanted->end <= held->start ? -1 : wanted->start >= held->end;
}

const struct glh_perf_mapping *glh_perf_mapping_at(const struct glh_perf_space *space,
                                                   uint64_t address)
{
    return g_tree_search(space->mappings, overlap,
                         &(struct glh_perf_mapping){address, address + 1});
}

/* Nothing records munmap, so a module counts as loaded until its code is mapped over. */
struct glh_perf_module *glh_perf_module_at(const struct glh_perf_space *space, uint64_t address)
{
    for (guint i = space->modules->len; i-- > 0;) {
        struct glh_perf_module *module = space->modules->pdata[i];
        if (address < module->record.start || address >= module->record.end)
            continue;
        const struct glh_perf_mapping *code = glh_perf_mapping_at(space, module->code);
        if (code && code->module == module)
            return module;
    }
    return NULL;
}

static void insert(struct glh_perf_space *space, struct glh_perf_mapping mapping, uint64_t start,
                   uint64_t end)
{
    if (start >= end)
        return;
    mapping.start = start;
    mapping.end = end;
    struct glh_perf_mapping *copy = g_memdup2(&mapping, sizeof mapping);
    g_tree_insert(space->mappings, copy, copy);
}

static void map_over(struct glh_perf_space *space, struct glh_perf_mapping fresh)
{
    const struct glh_perf_mapping *found;
    while ((found = g_tree_search(space->mappings, overlap, &fresh))) {
        struct glh_perf_mapping old = *found;
        g_tree_remove(space->mappings, &old);
        insert(space, old, old.start, fresh.start);
        insert(space, old, fresh.end, old.end);
    }
    insert(space, fresh, fresh.start, fresh.end);
}

/* The kernel joins a new anonymous mapping to the one above it, and reports the two as one. But
 * each is likely to be an array of its own. */
static uint64_t end_of_new_part(const struct glh_perf_space *space,
                                const struct glh_perf_image *image)
{
    uint64_t end = image->end;
    const struct glh_perf_mapping *above;
    while (g_str_equal(image->path, GLH_PERF_ANONYMOUS) &&
           (above = glh_perf_mapping_at(space, end - 1)) && above->name == image->path &&
           above->end == end && above->start > image->start)
        end = above->start;
    return end;
}

static struct glh_perf_module *load_module(glh_perf_spaces *spaces, struct glh_perf_space *space,
                                           const struct glh_perf_image *image)
{
    struct glh_perf_module *module = g_new0(struct glh_perf_module, 1);
    char *found = glh_perf_find_binary(image, spaces->written_ns, &module->record);
    module->at_hand = found != NULL;
    module->path = found ?: g_strdup(image->path);
    module->code = image->start;
    module->record.flags = space->modules->len ? 0 : GLH_MODULE_PROGRAM;
    g_ptr_array_add(spaces->modules, module);
    g_ptr_array_add(space->modules, module);
    return module;
}

static const char *take_name(glh_perf_spaces *spaces, struct glh_perf_fields fields)
{
    g_autofree char *name = glh_perf_text(fields);
    return g_string_chunk_insert_const(spaces->names, name);
}

/* The longer kind of record identifies the file, by its build ID or by its inode. */
static void take_identity(struct glh_perf_fields *fields, uint16_t misc,
                          struct glh_perf_image *image)
{
    struct glh_perf_fields identity = glh_perf_take_part(fields, 24);
    if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        uint8_t bytes = (uint8_t)glh_perf_take(&identity, 4);
        image->build_id = g_bytes_new(identity.at, MIN(bytes, identity.left));
    } else {
        glh_perf_take(&identity, 8);
        image->inode = glh_perf_take(&identity, 8);
    }
}

static void apply_mapping(glh_perf_spaces *spaces, const struct perf_event_header *record)
{
    struct glh_perf_fields fields = glh_perf_body(record);
    struct glh_perf_space *space = glh_perf_space_of(spaces, (uint32_t)glh_perf_take(&fields, 8));
    struct glh_perf_image image = {.start = glh_perf_take(&fields, 8)};
    image.end = image.start + glh_perf_take(&fields, 8);
    image.file_offset = glh_perf_take(&fields, 8);
    bool is_code = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
    if (record->type == PERF_RECORD_MMAP2) {
        take_identity(&fields, record->misc, &image);
        is_code = glh_perf_take(&fields, 8) & PROT_EXEC;
    }
    g_autoptr(GBytes) own_build_id = image.build_id;
    if (fields.overrun || image.end <= image.start || (int64_t)image.end < 0)
        return;
    image.path = take_name(spaces, fields);
    image.build_id = own_build_id ?: g_hash_table_lookup(spaces->header->build_ids, image.path);
    uint64_t end = end_of_new_part(space, &image);
    struct glh_perf_mapping mapping = {image.start, end, image.start, end - image.start,
                                       image.path};
    if (is_code && image.path[0] == '/' && image.path[1] != '/')
        mapping.module = load_module(spaces, space, &image);
    map_over(space, mapping);
}

static gboolean copy_mapping(void *mapping, G_GNUC_UNUSED void *same, void *space)
{
    const struct glh_perf_mapping *held = mapping;
    insert(space, *held, held->start, held->end);
    return false;
}

static void apply_fork(glh_perf_spaces *spaces, const struct perf_event_header *record)
{
    struct glh_perf_fields fields = glh_perf_body(record);
    uint32_t pid = glh_perf_take(&fields, 4), parent_pid = glh_perf_take(&fields, 4);
    uint32_t tid = glh_perf_take(&fields, 4), parent_tid = glh_perf_take(&fields, 4);
    g_hash_table_insert(spaces->thread_names, GUINT_TO_POINTER(tid),
                        (void *)glh_perf_thread_name(spaces, parent_tid));
    /* For a process that was running already, perf makes up a fork with this flag. */
    if (pid == parent_pid || record->misc & PERF_RECORD_MISC_FORK_EXEC)
        return;
    const struct glh_perf_space *parent = glh_perf_space_of(spaces, parent_pid);
    struct glh_perf_space *child = start_afresh(spaces, pid);
    g_tree_foreach(parent->mappings, copy_mapping, child);
    g_ptr_array_extend(child->modules, parent->modules, NULL, NULL);
}

static void apply_name(glh_perf_spaces *spaces, const struct perf_event_header *record)
{
    struct glh_perf_fields fields = glh_perf_body(record);
    uint32_t pid = glh_perf_take(&fields, 4), tid = glh_perf_take(&fields, 4);
    g_hash_table_insert(spaces->thread_names, GUINT_TO_POINTER(tid),
                        (void *)take_name(spaces, fields));
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
        start_afresh(spaces, pid);
}

void glh_perf_spaces_apply(glh_perf_spaces *spaces, const struct perf_event_header *record)
{
    if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
        apply_mapping(spaces, record);
    else if (record->type == PERF_RECORD_FORK)
        apply_fork(spaces, record);
    else if (record->type == PERF_RECORD_COMM)
        apply_name(spaces, record);
}
