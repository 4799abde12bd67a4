#include "arch_cpu.h"

#define FUNCTION(name) ".globl " name "\n.type " name ", @function\n" name ":\n"

__asm__(".text\n"
        ".hidden glh_call_on_stack\n" FUNCTION("glh_call_on_stack") //
        ".cfi_startproc\n"
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\n"
        "mov %rdi, %rax\n"
        "mov %rsi, %rdi\n"
        "call *%rax\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        "ret\n"
        ".cfi_endproc\n");

/* Debuggers and unwinders know a signal frame by these very bytes, if no unwind table covers them
 * or the byte before. */
__asm__("nop\n"
        ".hidden glh_return_from_signal\n" FUNCTION("glh_return_from_signal") //
        "movq $15, %rax\n"
        "syscall\n");

/* libc's syscall(), of which we watch prctl (157) and seccomp (317). Any other must find the stack
 * as its caller left it, since it may be clone or vfork. */
__asm__(FUNCTION("syscall") //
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
