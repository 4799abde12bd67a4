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
