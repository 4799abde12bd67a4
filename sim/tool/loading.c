#include "sim/tool/loading.h"

#include <elf.h>
#include <linux/wait.h>

#include "arch_guest.h"
#include "arch_syscall.h"
#include "sim/tool/calls.h"

/* Memory that the copy's loader mapped for itself is moved to where the program has none. */
#define VACANT_ADDRESSES (1ULL << 46)

enum { BUFFER_BYTES = 64 << 10 };
enum message_kind { EVENT, SITE, MODULE };

/* An event's site is the copy's pointer to it. Its value, if that is an address in a module, is
 * packed with the module's number as an instruction is. */
struct message {
    uint64_t kind, id, value;
};

/* Follows a SITE message. */
struct site_description {
    struct glh_site_head head;
    uint8_t access;
    int8_t frame_step;
    struct glh_operations operations;
};

static struct {
    int descriptor;
    size_t start, end;
    uint8_t bytes[BUFFER_BYTES];
} stream = {-1};

static long copy_pid;
static uint64_t loaded_at, program_entry; /* the loader goes on at the first once it has loaded */
static struct glh_counts sites = GLH_COUNTS_OF(void *), modules = GLH_COUNTS_OF(uint64_t[2]);
static void (*observer)(struct glh_sim_event event);

void glh_loading_observe(void (*simulate)(struct glh_sim_event event))
{
    observer = simulate;
}

static Elf64_auxv_t *auxiliary_vector(void)
{
    HChar **variable = VG_(client_envp);
    while (*variable)
        variable++;
    return (Elf64_auxv_t *)(variable + 1);
}

static uint64_t auxiliary_value(uint64_t type)
{
    const Elf64_auxv_t *entry = auxiliary_vector();
    while (entry->a_type != AT_NULL && entry->a_type != type)
        entry++;
    return entry->a_type == type ? entry->a_un.a_val : 0;
}

static void remove_our_library(char *list)
{
    char *name = VG_(strstr)(list, "/libglheap.so"), *end = name;
    if (!name)
        return;
    while (*end && *end != ':' && *end != ' ')
        end++;
    while (name > list && name[-1] != ':' && name[-1] != ' ')
        name--;
    VG_(memmove)(name, end, VG_(strlen)(end) + 1);
}

/* The strings stay where they are, and so does the stack. */
static void remove_our_variables(void)
{
    const Elf64_auxv_t *vector = auxiliary_vector(), *last = vector;
    while (last->a_type != AT_NULL)
        last++;
    HChar **kept = VG_(client_envp);
    for (HChar **variable = kept; *variable; variable++) {
        if (VG_STREQN(sizeof "LD_PRELOAD", *variable, "LD_PRELOAD="))
            remove_our_library(*variable + sizeof "LD_PRELOAD");
        if (!VG_STREQN(sizeof "GLHEAP", *variable, "GLHEAP_"))
            *kept++ = *variable;
    }
    *kept = NULL;
    VG_(memmove)(kept + 1, vector, (size_t)(last + 1 - vector) * sizeof *vector);
}

void glh_loading_start(void)
{
    int ends[2] = {-1, -1};
    program_entry = auxiliary_value(AT_ENTRY);
    if (!auxiliary_value(AT_BASE) || GLH_SYSCALL(__NR_pipe2, ends, 0) < 0)
        return;
    /* With no flags, the copy's end raises no signal and no wait of the program's sees it. */
    copy_pid = GLH_SYSCALL(__NR_clone, 0);
    GLH_SYSCALL(__NR_close, ends[copy_pid != 0]);
    stream.descriptor = VG_(safe_fd)(ends[copy_pid == 0]);
    if (copy_pid != 0)
        return;
    glh_run.stage = GLH_LOADING_COPY;
    glh_skips_symbols = true;
    GLH_SYSCALL(__NR_close, 2); /* whatever Valgrind has to say, the real process says too */
    remove_our_variables();
}

static void flush_stream(void)
{
    for (size_t at = 0; at < stream.end;) {
        long written =
            GLH_SYSCALL(__NR_write, stream.descriptor, stream.bytes + at, stream.end - at);
        if (written < 0 && written != -VKI_EINTR)
            GLH_SYSCALL(__NR_exit_group, 0);
        at += (size_t)VG_MAX(written, 0);
    }
    stream.end = 0;
}

static void end_copy(void)
{
    flush_stream();
    GLH_SYSCALL(__NR_exit_group, 0);
}

static void send(const void *data, size_t bytes)
{
    if (stream.end + bytes > sizeof stream.bytes)
        flush_stream();
    VG_(memcpy)(stream.bytes + stream.end, data, bytes);
    stream.end += bytes;
}

static void send_modules(void)
{
    static uint32_t sent;
    for (const struct glh_guest_module *module; (module = glh_module_numbered(sent + 1));) {
        send(&(struct message){MODULE, ++sent}, sizeof(struct message));
        send(&module->record, sizeof module->record);
    }
}

static void send_site(const struct glh_site_head *head)
{
    if (glh_counts_find(&sites, (struct glh_row_key){(uintptr_t)head}))
        return;
    glh_counts_add(&sites, (struct glh_row_key){(uintptr_t)head});
    struct site_description site = {*head};
    if (head->kind == GLH_SITE_ACCESS) {
        site.access = ((const struct glh_site *)head)->access;
        site.frame_step = ((const struct glh_site *)head)->frame_step;
    } else if (head->kind == GLH_SITE_FETCH) {
        site.operations = *glh_fetch_site_operations(head);
    }
    send(&(struct message){SITE, (uintptr_t)head, glh_counts_key(head).a}, sizeof(struct message));
    send(&site, sizeof site);
}

static uint64_t packed_address(uint64_t address)
{
    uint64_t stack_end = VG_(thread_get_stack_max)(glh_run.thread->number);
    if (address >= glh_run.thread->stack_start && address <= stack_end)
        return address;
    const struct glh_guest_module *module = glh_module_at(address);
    return module ? glh_instruction_at(module->number, address) : address | VACANT_ADDRESSES;
}

void glh_loading_send(const struct glh_sim_event *event, const struct glh_sim_event *end)
{
    send_modules();
    for (; event < end; event++) {
        uint8_t kind = event->site->kind;
        if (kind > GLH_SITE_INDIRECT)
            continue;
        send_site(event->site);
        uint64_t value = kind == GLH_SITE_ACCESS ? packed_address(event->value) : event->value;
        send(&(struct message){EVENT, (uintptr_t)event->site, value}, sizeof(struct message));
    }
}

void glh_loading_check_system_call(uint32_t call, const UWord *arguments)
{
    static const uint32_t harmless[] = {__NR_read,
                                        __NR_pread64,
                                        __NR_close,
                                        __NR_fstat,
                                        __NR_newfstatat,
                                        __NR_faccessat,
                                        __NR_readlinkat,
                                        __NR_getcwd,
                                        __NR_mmap,
                                        __NR_mprotect,
                                        __NR_munmap,
                                        __NR_madvise,
                                        __NR_brk,
                                        __NR_uname,
                                        __NR_getrandom,
                                        __NR_prlimit64,
                                        __NR_getpid,
                                        __NR_rseq,
                                        __NR_set_tid_address,
                                        __NR_set_robust_list,
                                        GLH_LOADER_SYSTEM_CALLS};
    bool is_harmless = call == __NR_openat && (arguments[2] & VKI_O_ACCMODE) == VKI_O_RDONLY;
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
        is_harmless |= call == harmless[i];
    if (glh_run.stage == GLH_LOADING_COPY && !is_harmless)
        end_copy();
}

static bool receive(void *data, size_t bytes)
{
    for (uint8_t *to = data; bytes;) {
        if (stream.start == stream.end) {
            long got = GLH_SYSCALL(__NR_read, stream.descriptor, stream.bytes, sizeof stream.bytes);
            if (got <= 0 && got != -VKI_EINTR)
                return false;
            stream.start = 0;
            stream.end = (size_t)VG_MAX(got, 0);
        }
        size_t part = VG_MIN(bytes, stream.end - stream.start);
        VG_(memcpy)(to, stream.bytes + stream.start, part);
        stream.start += part, to += part, bytes -= part;
    }
    return true;
}

/* Keeps the number of the same module here, and how far it lies from the copy's. */
static void receive_module(uint64_t number)
{
    struct glh_module theirs;
    if (!receive(&theirs, sizeof theirs))
        return;
    struct glh_guest_module *own;
    for (uint32_t i = 1; (own = glh_module_numbered(i)); i++) {
        if (own->record.modified_ns != theirs.modified_ns ||
            own->record.file_bytes != theirs.file_bytes ||
            VG_(memcmp)(own->record.build_id, theirs.build_id, sizeof theirs.build_id) != 0)
            continue;
        uint64_t *match = glh_counts_at(&modules, (struct glh_row_key){number});
        match[0] = own->number;
        match[1] = own->record.bias - theirs.bias;
        own->is_only_for_us = false;
    }
}

static glh_instruction_id own_address(uint64_t packed)
{
    const uint64_t *match =
        glh_counts_at(&modules, (struct glh_row_key){glh_instruction_module(packed)});
    return glh_instruction_at(match[0], packed + match[1]);
}

static struct glh_site_head *receive_site(glh_instruction_id place)
{
    struct site_description site = {0};
    receive(&site, sizeof site);
    uint32_t bytes = site.head.last_byte + 1U;
    if (site.head.kind == GLH_SITE_ACCESS)
        return &glh_site_of(place, bytes, site.access, site.frame_step)->head;
    return site.head.kind == GLH_SITE_FETCH ? glh_fetch_site_of(place, bytes, &site.operations)
                                            : glh_branch_site_of(site.head.kind, place);
}

static void receive_events(void)
{
    for (struct message message; receive(&message, sizeof message);) {
        if (message.kind == MODULE) {
            receive_module(message.id);
            continue;
        }
        struct glh_site_head **site = glh_counts_at(&sites, (struct glh_row_key){message.id});
        if (message.kind == SITE)
            *site = receive_site(own_address(message.value));
        else if ((*site)->kind == GLH_SITE_ACCESS)
            observer(
                (struct glh_sim_event){*site, glh_instruction_address(own_address(message.value))});
        else
            observer((struct glh_sim_event){*site, message.value});
    }
    observer((struct glh_sim_event){0});
}

static void finish_loading(void)
{
    /* A static program has no loader, and never has our library. */
    glh_run.stage = stream.descriptor < 0 ? GLH_LIBRARY_RAN : GLH_LOADED;
    if (stream.descriptor < 0)
        return;
    struct glh_guest_module *module;
    for (uint32_t number = 1; (module = glh_module_numbered(number)); number++)
        module->is_only_for_us = copy_pid > 0;
    receive_events();
    GLH_SYSCALL(__NR_close, stream.descriptor);
    if (copy_pid > 0)
        GLH_SYSCALL(__NR_wait4, copy_pid, NULL, __WCLONE);
    glh_counts_clear(&sites);
    glh_counts_clear(&modules);
}

void glh_loading_note_call(uint64_t return_address)
{
    if (!loaded_at)
        loaded_at = return_address;
}

void glh_loading_note_block(uint64_t address)
{
    if (address != loaded_at && address != program_entry)
        return;
    if (glh_run.stage == GLH_LOADING_COPY)
        end_copy();
    if (glh_run.stage == GLH_LOADING)
        finish_loading();
}
