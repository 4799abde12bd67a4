/* A program's seccomp filter may kill it for a system call of ours. So each filter is run on our
 * calls before it is installed, and the library disables itself if it forbids one. */
#include <fcntl.h>
#include <linux/audit.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>

#include "base/populate.h"
#include "preload/core/environment.h"
#include "preload/core/next.h"
#include "preload/core/system.h"
#include "preload/core/thread_state.h"
#include "preload/hooks/filter.h"
#include "preload/hooks/seccomp.h"
#include "preload/leak/leaks.h"
#include "preload/process.h"
#include "preload/thread.h"

/* Arguments that filters look at are as we pass them; ANY stands for a pointer or a length. */
struct call {
    int number;
    int64_t arguments[6];
};

#define ANY 0x2c0000001000
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
#define OWN_USER_CLOCK (~0 * 8 | 5)

/* We could not even survive an error from these. */
static const struct call vital_calls[] = {
    {__NR_rt_sigreturn},
    {__NR_rt_sigprocmask, {SIG_SETMASK, ANY, ANY, 8}},
    {__NR_rt_sigprocmask, {SIG_BLOCK, ANY, ANY, 8}},
    {__NR_rt_sigprocmask, {SIG_UNBLOCK, ANY, ANY, 8}},
    {__NR_rt_sigaction, {SIGBUS, ANY, ANY, 8}},
    {__NR_rt_sigprocmask, {-1, ANY, 0, 8}},
    {__NR_rt_sigaction, {GLH_SIGNAL, ANY, 0, 8}},
    {__NR_sigaltstack, {ANY, 0}},
    {__NR_madvise, {ANY, ANY, MADV_DONTNEED}},
    {__NR_getpid},
    {__NR_gettid},
};

static const struct call usual_calls[] = {
    {__NR_mmap, {ANY, ANY, READ_WRITE, ANONYMOUS, -1}},
    {__NR_mmap, {ANY, ANY, READ_WRITE, ANONYMOUS | MAP_FIXED, -1}},
    {__NR_mmap, {0, ANY, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1}},
    {__NR_munmap, {ANY, ANY}},
    {__NR_mprotect, {ANY, ANY, PROT_NONE}},
    {__NR_madvise, {ANY, ANY, MADV_NOHUGEPAGE}},
    {__NR_madvise, {ANY, ANY, MADV_HUGEPAGE}},
    {__NR_madvise, {ANY, ANY, GLH_MADV_POPULATE_WRITE}},
    {__NR_clock_gettime, {CLOCK_MONOTONIC, ANY}},
    {__NR_clock_gettime, {CLOCK_REALTIME, ANY}},
    {__NR_clock_gettime, {CLOCK_THREAD_CPUTIME_ID, ANY}},
    {__NR_clock_gettime, {OWN_USER_CLOCK, ANY}},
    {__NR_clock_nanosleep, {CLOCK_MONOTONIC, 0, ANY}},
    {__NR_timer_create, {OWN_USER_CLOCK, ANY, ANY}},
    {__NR_timer_settime, {0, 0, ANY}},
    {__NR_timer_delete},
    {__NR_getrusage, {RUSAGE_SELF, ANY}},
    {__NR_getrusage, {RUSAGE_THREAD, ANY}},
    {__NR_prlimit64, {0, RLIMIT_AS, 0, ANY}},
    {__NR_prlimit64, {0, RLIMIT_DATA, 0, ANY}},
    {__NR_prlimit64, {0, RLIMIT_SIGPENDING, 0, ANY}},
    {__NR_clock_getres, {CLOCK_MONOTONIC_COARSE, ANY}},
    {__NR_prctl, {PR_GET_NAME, ANY}},
    {__NR_prctl, {PR_GET_SECCOMP}},
    {__NR_futex, {ANY, FUTEX_WAKE_PRIVATE}},
    {__NR_tgkill, {0, 1, 0}}, /* the first argument becomes our PID */
    {__NR_getcwd, {ANY, ANY}},
    {__NR_getcpu, {ANY}},
    {__NR_futex, {ANY, FUTEX_WAIT_PRIVATE}},
    {__NR_futex, {ANY, FUTEX_WAKE_OP_PRIVATE}},
    {__NR_futex, {ANY, FUTEX_CMP_REQUEUE_PRIVATE}},
};

/* Only a forked child or a new image needs these. */
static const struct call file_calls[] = {
    {__NR_openat, {AT_FDCWD, ANY, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600}},
    {__NR_openat, {AT_FDCWD, ANY, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC}},
    {__NR_openat, {AT_FDCWD, ANY, O_RDONLY | O_CLOEXEC}},
    {__NR_openat, {AT_FDCWD, ANY, O_RDONLY | O_CLOEXEC | O_NONBLOCK}},
    {__NR_read, {3, ANY, ANY}},
    {__NR_write, {3, ANY, ANY}},
    {__NR_close, {3}},
    {__NR_flock, {3, LOCK_EX | LOCK_NB}},
    {__NR_ftruncate, {3, ANY}},
    {__NR_mmap, {0, ANY, READ_WRITE, MAP_SHARED, 3}},
    {__NR_mremap, {ANY, ANY, ANY, MREMAP_MAYMOVE | MREMAP_FIXED, ANY}},
    {__NR_madvise, {ANY, ANY, MADV_RANDOM}},
    {__NR_madvise, {ANY, ANY, MADV_WIPEONFORK}},
    {__NR_newfstatat, {AT_FDCWD, ANY, ANY, AT_SYMLINK_NOFOLLOW}},
    {__NR_renameat2, {AT_FDCWD, ANY, AT_FDCWD, ANY, 1}},
    {__NR_unlinkat, {AT_FDCWD, ANY}},
    {__NR_readlinkat, {AT_FDCWD, ANY, ANY, ANY}},
    {__NR_prlimit64, {0, RLIMIT_FSIZE, 0, ANY}},
    {__NR_prlimit64, {0, RLIMIT_STACK, 0, ANY}},
    {__NR_prlimit64, {0, RLIMIT_MEMLOCK, 0, ANY}},
    {__NR_mmap, {ANY, ANY, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1}},
    {__NR_mmap, {ANY, ANY, READ_WRITE, MAP_SHARED | MAP_FIXED, 3}},
    {__NR_newfstatat, {3, ANY, ANY, AT_EMPTY_PATH}},
    {__NR_openat, {AT_FDCWD, ANY, O_RDWR | O_CLOEXEC}},
    {__NR_faccessat, {AT_FDCWD, ANY, W_OK}},
    {__NR_pread64, {3, ANY, ANY, ANY}},
    {__NR_fstatfs, {3, ANY}},
    {__NR_kill, {1, 0}},
    {__NR_brk},
    {__NR_rt_sigtimedwait, {ANY, 0, ANY, 8}},
    {__NR_getppid},
    {__NR_uname, {ANY}},
};

/* For a program that locks its memory. */
static const struct call locking_calls[] = {
    {__NR_mlock2, {ANY, ANY, MLOCK_ONFAULT}},
    {__NR_munlockall},
    {__NR_munlock, {ANY, ANY}},
    {__NR_mremap, {ANY, ANY, ANY, MREMAP_MAYMOVE}},
};

/* The leak scan needs these too. */
static const struct call scan_calls[] = {
    {__NR_openat, {AT_FDCWD, ANY, O_RDONLY | O_CLOEXEC}},
    {__NR_openat, {AT_FDCWD, ANY, O_RDONLY | O_CLOEXEC | O_NONBLOCK}},
    {__NR_read, {3, ANY, ANY}},
    {__NR_pread64, {3, ANY, ANY, ANY}},
    {__NR_getdents64, {3, ANY, ANY}},
    {__NR_close, {3}},
    {__NR_mincore, {ANY, ANY, ANY}},
    {__NR_process_vm_readv, {1, ANY, 1, ANY, 1}},
    {__NR_rt_tgsigqueueinfo, {1, 1, GLH_SIGNAL, ANY}},
};

static bool permits(const struct sock_fprog *filter, const struct call *calls, size_t count,
                    bool may_fail)
{
    for (const struct call *call = calls; call < calls + count; call++) {
        struct seccomp_data data = {call->number, GLH_AUDIT_ARCH, (uintptr_t)permits};
        for (size_t i = 0; i < GLH_COUNT_OF(data.args); i++)
            data.args[i] = (uint64_t)call->arguments[i];
        if (call->number == __NR_tgkill)
            data.args[0] = (uint64_t)glh_process.pid;
        uint32_t action = glh_filter_run(filter, &data);
        if (action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG &&
            !(may_fail && action == SECCOMP_RET_ERRNO))
            return false;
    }
    return true;
}

#define PERMITS(filter, calls, may_fail) permits(filter, calls, GLH_COUNT_OF(calls), may_fail)

static bool is_whole(const struct sock_fprog *filter)
{
    if (!glh_can_read((uintptr_t)filter) || !glh_can_read((uintptr_t)&filter->filter))
        return false;
    for (size_t i = 0; i < filter->len; i += GLH_SMALLEST_PAGE / sizeof *filter->filter)
        if (!glh_can_read((uintptr_t)&filter->filter[i]))
            return false;
    return filter->len && glh_can_read((uintptr_t)&filter->filter[filter->len - 1]);
}

static void disable(const char *why)
{
    glh_process_disable(why);
    glh_process.confined = true;
    /* Other threads may be in a call of ours, or have a sample on its way. */
    if (!glh_is_single_threaded())
        glh_sleep_ns(20 * GLH_MILLISECOND);
}

/* system, popen and posix_spawn reach exec past our hooks, but pass on the environment. */
static void warn_later_images(const struct sock_fprog *filter)
{
    static const struct call exec_calls[] = {{__NR_execve, {ANY, ANY, ANY}}};
    static bool is_warned;
    if (!filter || !PERMITS(filter, exec_calls, false) || GLH_SWAP(is_warned, true))
        return;
    char **variables = glh_allocate(glh_confined_variables_bytes(environ));
    if (variables)
        environ = glh_confined_variables(environ, variables);
}

/* `filter` is NULL for the strict mode. */
static void before_confinement(const struct sock_fprog *filter)
{
    if (!glh_process_ready_here() || (filter && !is_whole(filter)))
        return;
    glh_process.has_filter = true;
    glh_sampling_forbid_perf();
    if (!filter || !PERMITS(filter, vital_calls, false) || !PERMITS(filter, usual_calls, true) ||
        (glh_locks_new_mappings && !PERMITS(filter, locking_calls, true))) {
        warn_later_images(filter);
        disable("The program installed a seccomp filter that forbids glheap's system calls, so "
                "the recording ends there.");
        return;
    }
    glh_process_keep_output();
    glh_process.files_forbidden |= !PERMITS(filter, file_calls, true);
    if (glh_process.files_forbidden)
        warn_later_images(filter);
    glh_process.locking_forbidden |= !PERMITS(filter, locking_calls, false);
    if (!PERMITS(filter, scan_calls, false))
        glh_leaks_forbid();
}

static void before_prctl(long option, long mode, long filter)
{
    if (option == PR_SET_SECCOMP && (mode == SECCOMP_MODE_STRICT || filter))
        before_confinement(mode == SECCOMP_MODE_STRICT ? NULL : (const struct sock_fprog *)filter);
    else if (option == PR_SET_NO_NEW_PRIVS) /* the filter may come by a way that we cannot see */
        glh_sampling_forbid_perf();
    else if (option == PR_SET_TSC && mode == PR_TSC_SIGSEGV && glh_process_ready_here())
        disable("The program forbade reading the time-stamp counter, so the recording ends there.");
}

GLH_EXPORT int prctl(int option, ...)
{
    long words[4];
    va_list rest;
    va_start(rest, option);
    for (size_t i = 0; i < GLH_COUNT_OF(words); i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    before_prctl(option, words[0], words[1]);
    return GLH_NEXT(prctl)(option, words[0], words[1], words[2], words[3]);
}

long glh_watched_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == __NR_prctl)
        before_prctl((int)a, b, c);
    /* libseccomp tests for the strict mode with flags that make it fail. */
    else if (number == __NR_seccomp && (int)a == SECCOMP_SET_MODE_STRICT && !(int)b)
        before_confinement(NULL);
    else if (number == __NR_seccomp && (int)a == SECCOMP_SET_MODE_FILTER && c)
        before_confinement((const struct sock_fprog *)c);
    return glh_libc_result(glh_syscall6(number, a, b, c, d, e, f));
}
