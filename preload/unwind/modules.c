#include "preload/unwind/modules.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "base/build_id.h"
#include "base/loaded_object.h"
#include "base/text.h"
#include "preload/core/environment.h"
#include "preload/core/output.h"
#include "preload/core/state.h"
#include "preload/core/system.h"
#include "sampler/sampler.h"

extern GLH_PRIVATE const char __ehdr_start[], _end[];

/* The module that the loader's link map at one address describes now, if any. */
struct slot {
    struct glh_link link;
    const void *link_map;
    struct glh_loaded_module *module;
};

uint32_t glh_module_unloads;

static struct glh_link slots[1 << 8], by_path[1 << 8];
static struct glh_loaded_module *last_with_tls;
static uint32_t last_module;
static void (*after_unload)(void);

bool glh_is_our_code(uintptr_t address)
{
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)_end;
}

static void read_build_id(struct glh_module *record, const Elf64_Phdr *segment)
{
    uintptr_t notes = record->bias + segment->p_vaddr;
    if (!record->build_id_bytes && glh_can_read(notes) &&
        glh_can_read(notes + segment->p_memsz - 8))
        record->build_id_bytes =
            glh_copy_build_id((const void *)notes, segment->p_memsz, segment->p_align,
                              record->build_id, sizeof record->build_id);
}

static void read_segments(struct glh_module *record, const Elf64_Phdr *segments, size_t count)
{
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        uintptr_t start = record->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            record->start = GLH_MIN(record->start, start);
            record->end = GLH_MAX(record->end, start + segment->p_memsz);
        } else if (segment->p_type == PT_NOTE) {
            read_build_id(record, segment);
        }
    }
}

static bool read_headers_at(struct glh_module *record, uintptr_t address)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)address;
    if (!glh_can_read(address) || memcmp(header, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > glh_page_bytes())
        return false;
    read_segments(record, (const Elf64_Phdr *)(address + header->e_phoff), header->e_phnum);
    return true;
}

static struct glh_module describe(const struct dl_find_object *found, struct glh_text *path)
{
    const struct link_map *map = found->dlfo_link_map;
    struct glh_module record = {.start = (uintptr_t)found->dlfo_map_start,
                                .end = (uintptr_t)found->dlfo_map_end,
                                .bias = map->l_addr};
    if (!*map->l_name) {
        record.flags = GLH_MODULE_PROGRAM;
        read_segments(&record, (const Elf64_Phdr *)getauxval(AT_PHDR), getauxval(AT_PHNUM));
        glh_text_add(path, glh_environment.program);
    } else {
        /* A module with gaps is found a segment at a time. */
        if (!read_headers_at(&record, record.start))
            read_headers_at(&record, record.bias);
        bool is_relative = *map->l_name != '/' && record.start != getauxval(AT_SYSINFO_EHDR);
        if (is_relative && GLH_SYSCALL(__NR_getcwd, path->chars, path->capacity) > 0) {
            path->length = strlen(path->chars);
            glh_text_add(path, "/");
        }
        glh_text_add(path, map->l_name);
    }
    struct stat file = {0};
    if (!record.build_id_bytes && !glh_process.files_forbidden)
        GLH_SYSCALL(__NR_newfstatat, AT_FDCWD, path->chars, &file, 0);
    record.file_bytes = (uint64_t)file.st_size;
    record.modified_ns = (uint64_t)file.st_mtim.tv_sec * GLH_SECOND + file.st_mtim.tv_nsec;
    return record;
}

static struct glh_link *bucket_of(const char *path)
{
    uint64_t hash = 0;
    for (; *path; path++)
        hash = hash * 131 + (unsigned char)*path;
    return GLH_BUCKET(by_path, hash);
}

/* A plugin that comes back to its old place takes no new entries in any table. */
static struct glh_loaded_module *earlier_load(const struct glh_module *record, const char *path)
{
    GLH_EACH_LINKED (struct glh_loaded_module, module, bucket_of(path)) {
        const struct glh_module *old = &module->record;
        if (old->start == record->start && old->end == record->end &&
            old->modified_ns == record->modified_ns && strcmp(module->path, path) == 0 &&
            memcmp(old->build_id, record->build_id, sizeof old->build_id) == 0)
            return module;
    }
    return NULL;
}

static struct glh_loaded_module *find_or_add(const struct dl_find_object *found)
{
    char buffer[PATH_MAX];
    struct glh_text path = GLH_TEXT(buffer);
    struct glh_module record = describe(found, &path);
    struct glh_loaded_module *module = earlier_load(&record, path.chars);
    if (module) {
        GLH_STORE(module->unloaded, false);
        return module;
    }
    bool has_room = !glh_liveness.recording || glh_writer_has_room(&glh_output.writer);
    module = has_room ? glh_allocate(sizeof *module + path.length + 1) : NULL;
    if (!module) {
        glh_count(GLH_LOST_MODULES, 1);
        return NULL;
    }
    record.id = GLH_ADD(last_module, 1);
    *module = (struct glh_loaded_module){.record = record, .unwind_table = found->dlfo_eh_frame};
    memcpy(module->path, path.chars, path.length + 1);
    glh_push(bucket_of(module->path), &module->link);
    return module;
}

static void unload(struct slot *slot)
{
    struct glh_loaded_module *module = GLH_SWAP(slot->module, NULL);
    if (!module)
        return;
    GLH_STORE(module->unloaded, true);
    GLH_ADD(glh_module_unloads, 1);
    after_unload();
    glh_sampling_forget_code();
}

static struct slot *empty_slot_for(const void *link_map)
{
    struct glh_link *bucket = GLH_BUCKET(slots, (uintptr_t)link_map);
    GLH_EACH_LINKED (struct slot, slot, bucket)
        if (slot->link_map == link_map && !GLH_LOAD(slot->module))
            return slot;
    struct slot *slot = glh_allocate(sizeof *slot);
    if (slot) {
        slot->link_map = link_map;
        glh_push(bucket, &slot->link);
    }
    return slot;
}

struct glh_loaded_module *glh_module_at(uintptr_t address)
{
    struct dl_find_object found;
    if (!glh_find_object(address, &found))
        return NULL;
    GLH_EACH_LINKED (struct slot, slot, GLH_BUCKET(slots, (uintptr_t)found.dlfo_link_map)) {
        struct glh_loaded_module *module = GLH_LOAD(slot->module);
        if (module && slot->link_map == found.dlfo_link_map &&
            module->unwind_table == found.dlfo_eh_frame && glh_module_holds(module, address))
            return module;
    }
    glh_modules_look_for_unloads();
    struct glh_loaded_module *module = find_or_add(&found), *none = NULL;
    struct slot *slot = module ? empty_slot_for(found.dlfo_link_map) : NULL;
    while (slot && !GLH_SWAP_IF(slot->module, &none, module)) {
        slot = empty_slot_for(found.dlfo_link_map);
        none = NULL;
    }
    return slot ? module : NULL;
}

void glh_modules_notice_free(const void *block)
{
    GLH_EACH_LINKED (struct slot, slot, GLH_BUCKET(slots, (uintptr_t)block))
        if (slot->link_map == block)
            unload(slot);
}

void glh_modules_look_for_unloads(void)
{
    for (size_t i = 0; glh_process.has_own_malloc && i < GLH_COUNT_OF(slots); i++) {
        GLH_EACH_LINKED (struct slot, slot, &slots[i]) {
            const struct glh_loaded_module *module = GLH_LOAD(slot->module);
            struct dl_find_object found;
            if (module && (!glh_find_object(module->record.start, &found) ||
                           found.dlfo_link_map != slot->link_map ||
                           found.dlfo_eh_frame != module->unwind_table))
                unload(slot);
        }
    }
}

struct glh_loaded_module *glh_module_with_tls(uintptr_t below)
{
    struct glh_loaded_module *module = last_with_tls;
    while (module && module->tls_offset - below >= module->tls_bytes)
        module = module->next_with_tls;
    return module;
}

uint32_t glh_module_id(struct glh_loaded_module *module)
{
    if (!module)
        return 0;
    uint32_t generation = glh_process.generation;
    if (GLH_LOAD(module->written_in) != generation &&
        GLH_SWAP(module->written_in, generation) != generation) {
        module->record.path = glh_write_string(&glh_output.writer, module->path);
        module->record.loaded_ns = glh_now_ns();
        if (!module->record.path ||
            !glh_write(&glh_output.writer, GLH_CHUNK_MODULES, &module->record))
            glh_count(GLH_LOST_MODULES, 1);
    }
    return module->record.id;
}

static int add_at_start(struct dl_phdr_info *info, size_t bytes, void *unused)
{
    (void)bytes, (void)unused;
    struct glh_loaded_module *module = NULL;
    uint64_t tls_bytes = 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !module)
            module = glh_module_at(info->dlpi_addr + segment->p_vaddr);
        else if (segment->p_type == PT_TLS)
            tls_bytes = segment->p_memsz;
    }
    if (module && info->dlpi_tls_data) {
        module->tls_offset = glh_thread_pointer() - (uintptr_t)info->dlpi_tls_data;
        module->tls_bytes = tls_bytes;
        module->next_with_tls = last_with_tls;
        last_with_tls = module;
    }
    return 0;
}

void glh_modules_start(void (*callback)(void))
{
    after_unload = callback;
    glh_objects_start();
    /* The only time that we take the loader's lock: no other thread exists yet. */
    dl_iterate_phdr(add_at_start, NULL);
}

void glh_modules_write(void)
{
    for (size_t i = 0; i < GLH_COUNT_OF(slots); i++) {
        GLH_EACH_LINKED (struct slot, slot, &slots[i]) {
            struct glh_loaded_module *module = slot->module;
            if (glh_module_id(module))
                glh_tell_simulator(GLH_REQUEST_MODULE, (uintptr_t)&module->record,
                                   module->tls_offset, module->tls_bytes, 0, 0);
        }
    }
}
