/* The functions that the program would have called without us. */
#pragma once
#include <dlfcn.h>
#include <iconv.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#include "preload/core/base.h"

// clang-format off
#define GLH_FORWARDED(X) \
    X(malloc) X(free) X(calloc) X(realloc) X(reallocarray) X(memalign) X(aligned_alloc) \
    X(posix_memalign) X(valloc) X(pvalloc) X(mmap) X(munmap) X(mremap) X(madvise) \
    X(sbrk) X(brk) X(shmat) X(shmdt) X(dlopen) X(dlmopen) \
    X(pthread_create) X(thrd_create) X(sigaltstack) X(sigaction) \
    X(dlclose) X(iconv_close) X(fclose) X(freelocale) X(newlocale) \
    X(execve) X(execvpe) X(fexecve) X(_exit) \
    X(setuid) X(seteuid) X(setreuid) X(setresuid) X(chroot) X(setrlimit) X(prlimit) \
    X(mlockall) X(signal) X(__sysv_signal) X(pthread_sigmask) X(sigprocmask) X(swapcontext) \
    X(setcontext) X(posix_spawn) X(posix_spawnp) X(system) X(popen)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): declares a member
#define GLH_NEXT_MEMBER(name) __typeof__(name) *name;
extern GLH_PRIVATE struct glh_next {
    GLH_FORWARDED(GLH_NEXT_MEMBER)
    int (*prctl)(int, ...);
} glh_next;

extern GLH_PRIVATE long (*glh_next_syscall)(long, ...);

/* Looks them all up, the first time. */
void glh_find_next(void);

#define GLH_NEXT(name) (glh_find_next(), glh_next.name)

/* While a thread works for us inside libc, what it allocates comes from a static
 * buffer, and so leaves the program's heap as it was. */
extern GLH_PRIVATE __thread bool glh_bootstrapping;
void *glh_bootstrap_allocate(size_t bytes);
void *glh_bootstrap_reallocate(const void *block, size_t bytes);

enum { GLH_BOOTSTRAP_BYTES = 128 * 1024 };
extern GLH_PRIVATE char glh_bootstrap_buffer[GLH_BOOTSTRAP_BYTES];

static inline bool glh_is_bootstrap_block(const void *block)
{
    return (uintptr_t)block - (uintptr_t)glh_bootstrap_buffer < GLH_BOOTSTRAP_BYTES;
}

/* Sets errno from the result of a raw system call, as libc does. */
long glh_libc_result(long result);
