#include "import/attach/frames.h"

#include <gelf.h>
#include <sys/uio.h>

#include "arch_cpu.h"

enum { CODE_REACH = 2048 };

/* It needs the right to trace the process, though it does not. */
static bool read_live(void *context, uint64_t address, unsigned bytes, uint64_t *value)
{
    const struct glh_outside_thread *thread = context;
    *value = 0;
    struct iovec to = {value, bytes}, from = {(void *)address, bytes};
    return process_vm_readv(thread->pid, &to, 1, &from, 1, 0) == bytes;
}

static struct glh_code code_around(void *context, uint64_t address)
{
    const struct glh_outside_thread *thread = context;
    const struct glh_loaded_binary *binary = glh_space_binary_at(thread->space, address);
    const struct glh_live_mapping *mapping = glh_space_mapping_at(thread->space, address);
    Dwarf_Addr bias;
    Elf *elf = binary && binary->module ? dwfl_module_getelf(binary->module, &bias) : NULL;
    size_t bytes = 0;
    const char *image = elf ? elf_rawfile(elf, &bytes) : NULL;
    if (!image || !mapping || !mapping->is_code || mapping->file_offset >= bytes)
        return (struct glh_code){0};
    uint64_t end = MIN(mapping->end, mapping->start + (bytes - mapping->file_offset));
    struct glh_code code = {.start = MAX(address - CODE_REACH, mapping->start),
                            .end = MIN(address + CODE_REACH, end),
                            .shift = (uint64_t)image + mapping->file_offset - mapping->start,
                            .in_module = true};
    GElf_Off offset;
    GElf_Sym symbol;
    if (dwfl_module_addrinfo(binary->module, address, &offset, &symbol, NULL, NULL, NULL) &&
        offset < symbol.st_size) {
        code.starts_function = address - offset >= code.start;
        code.start = MAX(code.start, address - offset);
        code.end = MIN(code.end, address - offset + symbol.st_size);
    }
    return address < end ? code : (struct glh_code){0};
}

struct glh_other_process glh_reach_thread(struct glh_outside_thread *thread)
{
    return (struct glh_other_process){thread, code_around, read_live};
}

/* libdw's callbacks get only what was given when the process was first seen. */
static struct walk {
    struct glh_outside_thread *thread;
    uint64_t reach;
    struct glh_outside_frame *frames;
    size_t count, most;
} walk;

static pid_t no_next_thread(G_GNUC_UNUSED Dwfl *dwfl, G_GNUC_UNUSED void *data,
                            G_GNUC_UNUSED void **thread)
{
    return 0;
}

static bool any_thread(G_GNUC_UNUSED Dwfl *dwfl, G_GNUC_UNUSED pid_t tid, G_GNUC_UNUSED void *data,
                       G_GNUC_UNUSED void **thread)
{
    return true;
}

static bool read_word(G_GNUC_UNUSED Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word,
                      G_GNUC_UNUSED void *data)
{
    return glh_stack_copy_read(&walk.thread->state.stack, address, sizeof *word, word) ||
           (walk.frames[walk.count - 1].sp <= walk.reach &&
            read_live(walk.thread, address, sizeof *word, word));
}

static bool set_registers(Dwfl_Thread *thread, G_GNUC_UNUSED void *data)
{
    Dwarf_Word registers[GLH_DWARF_PC + 1];
    glh_dwarf_registers(&walk.thread->state.registers, registers);
    return dwfl_thread_state_registers(thread, 0, G_N_ELEMENTS(registers), registers);
}

static int add_frame(Dwfl_Frame *frame, G_GNUC_UNUSED void *data)
{
    struct glh_outside_frame *next = &walk.frames[walk.count];
    if (!dwfl_frame_pc(frame, &next->address, NULL) ||
        dwfl_frame_reg(frame, GLH_DWARF_SP, &next->sp) != 0)
        return DWARF_CB_ABORT;
    next->address += walk.count == 0;
    /* With no unwind table libdw would guess from the frame pointer. */
    const struct glh_loaded_binary *binary =
        glh_space_binary_at(walk.thread->space, next->address - 1);
    return ++walk.count < walk.most && binary && binary->module ? DWARF_CB_OK : DWARF_CB_ABORT;
}

size_t glh_unwind_thread(struct glh_outside_thread *thread, uint64_t reach,
                         struct glh_outside_frame *frames, size_t most)
{
    static const Dwfl_Thread_Callbacks callbacks = {no_next_thread, any_thread, read_word,
                                                    set_registers};
    Dwfl *dwfl = glh_space_modules(thread->space);
    if (dwfl_pid(dwfl) < 0 && !dwfl_attach_state(dwfl, NULL, thread->pid, &callbacks, NULL))
        return 0;
    walk = (struct walk){thread, reach, frames, 0, most};
    dwfl_getthread_frames(dwfl, thread->pid, add_frame, NULL);
    return walk.count;
}

bool glh_is_in_allocator(const glh_space *space, uint64_t address)
{
    static const char *const names[] = {"malloc",         "calloc",        "realloc",
                                        "free",           "cfree",         "memalign",
                                        "posix_memalign", "aligned_alloc", NULL};
    const struct glh_loaded_binary *binary = glh_space_binary_at(space, address);
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        binary && binary->module
            ? dwfl_module_addrinfo(binary->module, address, &offset, &symbol, NULL, NULL, NULL)
            : NULL;
    if (name && g_str_has_prefix(name, "__libc_"))
        name += strlen("__libc_");
    return name && offset < symbol.st_size && g_strv_contains(names, name);
}
