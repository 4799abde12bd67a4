#include "preload/hooks/seccomp.h"

/* libc's syscall(), of which we watch prctl (157) and seccomp (317). Any other must find the stack
 * as its caller left it, since it may be clone or vfork. */
__asm__(".text\n.globl syscall\n.type syscall, @function\nsyscall:\n"
        ".cfi_startproc\n"
        "cmp $157, %edi\n"
        "je glh_watched_syscall\n"
        "cmp $317, %edi\n"
        "je glh_watched_syscall\n"
        "mov glh_next_syscall(%rip), %r11\n"
        "test %r11, %r11\n"
        "jz glh_watched_syscall\n"
        "jmp *%r11\n"
        ".cfi_endproc\n");
