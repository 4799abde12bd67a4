#include "sim/tool/modules.h"

enum { CALLERS_SEARCHED = 8 };

static struct glh_guest_module **modules;
static struct glh_guest_ranges mapped;
static uint32_t module_count, module_capacity, variable_count;
static const struct glh_guest_module *loader;

struct glh_guest_module *glh_module_numbered(uint32_t number)
{
    return number - 1 < module_count ? modules[number - 1] : NULL;
}

struct glh_guest_module *glh_module_at(uint64_t address)
{
    return glh_module_numbered(glh_ranges_owner(&mapped, address));
}

bool glh_module_is_loader(uint32_t number)
{
    return loader && loader->number == number;
}

/* The loader calls every library's constructors and destructors, whoever needs the library. */
static bool is_called_by_program(void)
{
    /* _init and _fini have no unwind rules, but start with their return address on top. */
    Addr pointer = VG_(get_SP)(glh_run.thread->number), addresses[CALLERS_SEARCHED];
    if (VG_(am_is_valid_for_client)(pointer, sizeof pointer, VKI_PROT_READ) &&
        glh_module_at(*(const Addr *)pointer) == loader)
        return false;
    UInt count =
        VG_(get_StackTrace)(glh_run.thread->number, addresses, CALLERS_SEARCHED, NULL, NULL, 0);
    for (UInt i = 1; i < count; i++) {
        const struct glh_guest_module *caller = glh_module_at(addresses[i]);
        if (caller && !caller->is_only_for_us)
            return caller != loader && !caller->is_ours && !glh_run.thread->own_work;
    }
    return false;
}

void glh_modules_note_block(uint64_t address)
{
    static bool has_started;
    struct glh_guest_module *module = glh_module_at(address);
    loader = has_started ? loader : module;
    has_started = true;
    if (module && module->is_ours && glh_run.stage == GLH_LOADED)
        glh_run.stage = GLH_LIBRARY_RAN;
    if (module && module->is_only_for_us && is_called_by_program())
        module->is_only_for_us = false;
}

static void write_module(struct glh_guest_module *module)
{
    struct glh_writer *writer = glh_run_writer();
    if (!writer)
        return;
    module->record.path = glh_write_string(writer, module->path);
    glh_write(writer, GLH_CHUNK_MODULES, &module->record);
}

void glh_modules_write(void)
{
    for (uint32_t i = 0; i < module_count; i++)
        write_module(modules[i]);
}

/* A plug-in that is loaded again and again stays one module. */
static struct glh_guest_module *earlier_load(const char *path, const struct glh_module *record)
{
    for (uint32_t i = 0; i < module_count; i++)
        if (modules[i]->record.start == record->start &&
            modules[i]->record.modified_ns == record->modified_ns &&
            VG_(strcmp)(modules[i]->path, path) == 0)
            return modules[i];
    return NULL;
}

static bool is_ours(const char *path)
{
    const char *name = VG_(strrchr)(path, '/');
    return VG_(strstr)(name, "/libglheap.so") || VG_(strstr)(name, "/vgpreload_core-");
}

static struct glh_guest_module *add_module(const char *path, const struct glh_module *record)
{
    struct glh_guest_module *module = VG_(malloc)(GLH_COST_CENTRE, sizeof *module);
    modules = glh_reserve(modules, &module_capacity, module_count + 1, sizeof *modules);
    modules[module_count++] = module;
    *module = (struct glh_guest_module){*record, VG_(strdup)(GLH_COST_CENTRE, path), module_count,
                                        .is_ours = is_ours(path)};
    module->record.id = glh_module_id(module->number);
    write_module(module);
    return module;
}

struct glh_guest_module *glh_modules_map(uint64_t address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const char *path = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    struct glh_module record = {0};
    if (!path || path[0] != '/' || module_count == GLH_MAX_MODULES ||
        !glh_elf_describe(path, address, (uint64_t)segment->offset + address - segment->start,
                          &record))
        return NULL;
    struct glh_guest_module *module = earlier_load(path, &record);
    module = module ? module : add_module(path, &record);
    module->is_mapped = true;
    glh_ranges_add(&mapped, glh_module_range(module));
    return module;
}

struct glh_guest_module *glh_modules_unmap_one(struct glh_guest_span span)
{
    for (uint32_t i = 0; i < module_count; i++) {
        const struct glh_module *record = &modules[i]->record;
        if (modules[i]->is_mapped && span.start <= record->start && record->end <= span.end) {
            modules[i]->is_mapped = false;
            glh_ranges_remove(&mapped, record->start);
            return modules[i];
        }
    }
    return NULL;
}

uint32_t glh_module_variable(struct glh_guest_module *module, enum glh_target target,
                             uint64_t offset, struct glh_guest_span *span)
{
    if (!module->globals.count) {
        glh_elf_read_boundaries(module->path, &module->record, &module->globals,
                                &module->thread_locals);
        module->first_variable = variable_count;
        variable_count += VG_MAX(module->globals.count, module->thread_locals.count);
    }
    const struct glh_boundaries *boundaries =
        target == GLH_TARGET_GLOBAL ? &module->globals : &module->thread_locals;
    uint32_t at = 0;
    for (uint32_t left = boundaries->count; left > 1; left -= left / 2)
        at += boundaries->offsets[at + left / 2] <= offset ? left / 2 : 0;
    *span = (struct glh_guest_span){boundaries->offsets[at], at + 1 < boundaries->count
                                                                 ? boundaries->offsets[at + 1]
                                                                 : 1ULL << 48};
    return module->first_variable + at;
}
