#include "sim/tool/threads.h"

#include <linux/prctl.h>

#include "arch_guest.h"
#include "arch_syscall.h"
#include "sim/tool/calls.h"
#include "sim/tool/collect.h"
#include "sim/tool/objects.h"
#include "sim/tool/sites.h"

enum { PATH_BYTES = 40 };

static uint32_t listed_threads;

void glh_threads_init(void)
{
    glh_run.threads = VG_(calloc)(GLH_COST_CENTRE, VG_N_THREADS, sizeof *glh_run.threads);
    for (uint32_t number = 0; number < VG_N_THREADS; number++)
        glh_run.threads[number].number = number;
    glh_run.thread = glh_run.threads;
    /* Threads inherit this name, which would be the tool's. */
    const char *slash = VG_(strrchr)(VG_(args_the_exename), '/');
    GLH_SYSCALL(__NR_prctl, PR_SET_NAME, slash ? slash + 1 : VG_(args_the_exename));
}

/* Another thread may have renamed it, so the kernel is asked. */
static void write_name(struct glh_guest_thread *thread)
{
    if (!thread->listed_tid || !glh_run_writer())
        return;
    if (!thread->record)
        thread->record =
            glh_write(glh_run_writer(), GLH_CHUNK_THREADS, &(struct glh_thread){thread->tid});
    char path[PATH_BYTES], name[sizeof thread->record->name] = "";
    VG_(sprintf)(path, "/proc/self/task/%u/comm", thread->tid);
    long descriptor = GLH_SYSCALL(__NR_openat, VKI_AT_FDCWD, path, VKI_O_RDONLY);
    long bytes = GLH_SYSCALL(__NR_read, descriptor, name, sizeof name);
    GLH_SYSCALL(__NR_close, descriptor);
    if (bytes > 0 && thread->record) {
        name[bytes - 1] = '\0';
        VG_(memcpy)(thread->record->name, name, sizeof name);
    }
}

static void add_tls(struct glh_guest_thread *thread, const struct glh_guest_module *module)
{
    VG_(get_shadow_regs_area)
    (thread->number, (UChar *)&thread->pointer, 0, GLH_THREAD_POINTER_REGISTER,
     sizeof thread->pointer);
    glh_objects_add(GLH_LAYER_TLS,
                    (struct glh_guest_range){glh_tls_start(thread->pointer, module->tls_offset),
                                             module->tls_bytes, module->number});
}

void glh_threads_add_tls(struct glh_guest_module *module, uint64_t offset, uint64_t bytes)
{
    module->tls_offset = offset;
    module->tls_bytes = offset ? bytes : 0;
    for (uint32_t number = 0; number < VG_N_THREADS; number++)
        if (glh_run.threads[number].tid)
            add_tls(&glh_run.threads[number], module);
    /* Other threads have this, with its much-read stack canary, at the top of their stacks. */
    const struct glh_guest_thread *thread = glh_run.thread;
    if (!glh_objects_owner_in(GLH_LAYER_STACK, thread->pointer))
        glh_objects_add(
            GLH_LAYER_STACK,
            (struct glh_guest_range){thread->pointer, GLH_THREAD_CONTROL_BYTES, thread->number});
}

static void identify(struct glh_guest_thread *thread)
{
    thread->tid = (uint32_t)VG_(gettid)();
    thread->listed_tid = listed_threads < GLH_SIM_MAX_THREADS ? thread->tid : 0;
    thread->record = NULL;
    listed_threads += listed_threads < GLH_SIM_MAX_THREADS;
}

static void start(struct glh_guest_thread *thread)
{
    identify(thread);
    uint64_t bytes = VG_(thread_get_stack_size)(thread->number);
    thread->stack_start = VG_(thread_get_stack_max)(thread->number) + 1 - bytes;
    glh_objects_add(GLH_LAYER_STACK,
                    (struct glh_guest_range){thread->stack_start, bytes, thread->number});
    const struct glh_guest_module *module;
    for (uint32_t number = 1; (module = glh_module_numbered(number)); number++)
        add_tls(thread, module);
    if (glh_run_follows_code())
        thread->calls = glh_call_stack_new(thread);
}

void glh_thread_run(ThreadId number)
{
    struct glh_guest_thread *thread = &glh_run.threads[number];
    if (thread == glh_run.thread)
        return;
    glh_sites_unbind();
    glh_run.thread = thread;
    if (!thread->tid)
        start(thread);
    glh_collect_switch_thread();
}

void glh_thread_exit(ThreadId number)
{
    struct glh_guest_thread *thread = &glh_run.threads[number];
    if (!thread->tid)
        return;
    write_name(thread);
    glh_objects_remove(GLH_LAYER_STACK, thread->stack_start, 0);
    const struct glh_guest_module *module;
    for (uint32_t i = 1; (module = glh_module_numbered(i)); i++)
        if (module->tls_bytes)
            glh_objects_remove(GLH_LAYER_TLS, glh_tls_start(thread->pointer, module->tls_offset),
                               0);
    if (thread->calls)
        glh_call_stack_free(thread->calls);
    *thread = (struct glh_guest_thread){number};
    if (glh_run.thread == thread)
        glh_run.thread = glh_run.threads;
}

void glh_threads_keep_only(ThreadId number)
{
    for (ThreadId other = 0; other < VG_N_THREADS; other++)
        if (other != number)
            glh_thread_exit(other);
    listed_threads = 0;
    identify(&glh_run.threads[number]);
}

void glh_thread_write_name(void)
{
    if (!glh_run.thread->record)
        write_name(glh_run.thread);
}

void glh_threads_write_names(void)
{
    for (ThreadId number = 0; number < VG_N_THREADS; number++)
        write_name(&glh_run.threads[number]);
}
