/* System calls without libc: they leave errno alone, are no cancellation points, and cannot be
 * interposed. */
#pragma once
#include <asm/unistd.h>
#include <stdbool.h>

#define GLH_AUDIT_ARCH AUDIT_ARCH_X86_64 /* as seccomp filters see it; of linux/audit.h */

/* Returns the result, or minus the error number. */
static inline long glh_syscall6(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    long result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}

#define GLH_SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                          \
    glh_syscall6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* GLH_SYSCALL(__NR_close, fd): takes up to six arguments of any scalar type. */
#define GLH_SYSCALL(...) GLH_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline bool glh_syscall_failed(long result)
{
    return (unsigned long)result > -4096UL;
}
