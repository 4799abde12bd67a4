/* What the library needs of the processor. */
#pragma once
#include <stdint.h>
#include <ucontext.h>

enum {
    GLH_SMALLEST_PAGE = 4096, /* base/page.h has this machine's */
    GLH_LARGEST_PAGE = 4096,
    GLH_ADDRESS_BITS = 47,        /* of what the kernel maps unless asked for more */
    GLH_WIDEST_ADDRESS_BITS = 56, /* of any user address */
    GLH_RED_ZONE = 128,
    GLH_LINE_BYTES = 64,
};

#define GLH_MACHINE "x86_64"
#define GLH_ELF_MACHINE EM_X86_64

/* DWARF's numbers for the registers below. */
enum { GLH_DWARF_FP = 6, GLH_DWARF_SP = 7, GLH_DWARF_PC = 16 };

/* The registers that step a call stack. `pc` is as in struct glh_frame: look up pc - 1. */
struct glh_registers {
    uintptr_t pc, sp, fp;
};

/* A hook's own frame, where its caller's frame pointer and the return address lie. */
struct glh_hook_frame {
    uintptr_t fp, return_address;
};

#define GLH_THIS_CALL() ((const struct glh_hook_frame *)__builtin_frame_address(0))

static inline struct glh_registers glh_caller_registers(const struct glh_hook_frame *call)
{
    return (struct glh_registers){call->return_address, (uintptr_t)(call + 1), call->fp};
}

/* Where a function that stores no return address has it. x86 always stores it. */
static inline uintptr_t glh_link_register(const struct glh_registers *registers)
{
    (void)registers;
    return 0;
}

static inline struct glh_registers glh_interrupted_registers(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct glh_registers){saved[REG_RIP] + 1, saved[REG_RSP], saved[REG_RBP]};
}

/* Static thread-local data lies below it, and below that the stack of any thread but the first. */
static inline uintptr_t glh_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static inline uint64_t glh_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

/* Waits for the instructions before it, and holds back those after it. */
static inline uint64_t glh_ticks_in_order(void)
{
    __asm__ volatile("lfence" ::: "memory");
    uint64_t ticks = glh_ticks();
    __asm__ volatile("lfence" ::: "memory");
    return ticks;
}

static inline void glh_evict_line(const void *address)
{
    __asm__ volatile("clflush (%0); mfence" : : "r"(address) : "memory");
}

/* Valgrind's client request: a request and five arguments. Returns 0 on a real processor. */
static inline uintptr_t glh_client_request(const volatile uintptr_t request[6])
{
    uintptr_t result = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi;"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(result)
                     : "a"(request)
                     : "cc", "memory");
    return result;
}

void glh_call_on_stack(void (*function)(void *), void *argument, void *stack_top);

/* What delivering a signal takes of a stack, at most. */
uintptr_t glh_signal_frame_bytes(void);

/* The restorer of a handler that is installed without libc. */
void glh_return_from_signal(void);

/* Stores the registers from 0 to GLH_DWARF_PC, by DWARF's numbers. */
static inline void glh_dwarf_registers(const ucontext_t *context, uint64_t *values)
{
    static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (unsigned i = 0; i < sizeof places; i++)
        values[i] = (uint64_t)context->uc_mcontext.gregs[places[i]];
}
