#include "arch_cpu.h"

#include <cpuid.h>
#include <errno.h>
#include <sys/auxv.h>

/* Linux tells it from 5.14 on. Before, it is the processor's state and under 1 KiB more. */
uintptr_t glh_signal_frame_bytes(void)
{
    enum { MINSIGSTKSZ_ENTRY = 51, LEGACY_BYTES = 2048, OTHER_BYTES = 1024 };
    static _Atomic uintptr_t known;
    if (!known) {
        int saved_errno = errno;
        unsigned state_bytes = 0, unused[3];
        uintptr_t bytes = getauxval(MINSIGSTKSZ_ENTRY);
        if (!bytes && __get_cpuid_count(0xd, 0, unused, &state_bytes, unused + 1, unused + 2))
            bytes = state_bytes + OTHER_BYTES;
        known = bytes > LEGACY_BYTES ? bytes : LEGACY_BYTES;
        errno = saved_errno;
    }
    return known;
}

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
