/* What the leak scan needs of the processor, and of glibc's thread control block on it. */
#pragma once
#include <errno.h>

#include "preload/leak/spans.h"

enum {
    GLH_SAVED_REGISTERS = 6, /* a function pushes those it uses just below its return address */
    GLH_TCB_ALIGNMENT = 64,
    GLH_TCB_DTV = 1, /* indexes of words: the table of dynamic thread-local blocks */
    GLH_TCB_SELF = 2,
    GLH_TCB_CANARY = 5,
};

/* The registers and the frame with which a thread ends the process. */
struct glh_exit_context {
    uintptr_t registers[GLH_SAVED_REGISTERS - 1]; /* the frame pointer is in `call` */
    const struct glh_hook_frame *call;
    bool is_exit_handler;
};

/* Must come first in the function. The clobbers keep the compiler from using them beforehand. */
GLH_INLINE void glh_save_exit_context(struct glh_exit_context *exit_context,
                                      const struct glh_hook_frame *call)
{
    __asm__ volatile("mov %%rbx, (%0); mov %%r12, 8(%0); mov %%r13, 16(%0);"
                     "mov %%r14, 24(%0); mov %%r15, 32(%0)"
                     :
                     : "r"(exit_context->registers)
                     : "rbx", "r12", "r13", "r14", "r15", "memory");
    exit_context->call = call;
    exit_context->is_exit_handler = false;
}

/* The instruction leaves its return address in rcx; one that will restart is two bytes back. */
static inline bool glh_is_in_system_call(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return (uintptr_t)(saved[REG_RCX] - saved[REG_RIP]) <= 2;
}

static inline bool glh_was_woken(const ucontext_t *context)
{
    return glh_is_in_system_call(context) && context->uc_mcontext.gregs[REG_RAX] == -EINTR;
}

static inline struct glh_span glh_general_registers(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct glh_span){(uintptr_t)saved, (uintptr_t)&saved[REG_RIP]};
}

static inline struct glh_span glh_vector_registers(const ucontext_t *context)
{
    enum { EXTENSION = 464, MAGIC = 0x46505853 }; /* the kernel's struct _fpx_sw_bytes */
    uintptr_t start = (uintptr_t)context->uc_mcontext.fpregs;
    if (!start)
        return (struct glh_span){0};
    const uint32_t *extension = (const uint32_t *)(start + EXTENSION);
    return (struct glh_span){start, start + (extension[0] == MAGIC ? extension[1] : EXTENSION)};
}
