#include "sampler/saved_state.h"

/* Bits 0 to 9 and 16 to 23 of asm/perf_regs.h. Those between are the segment registers. */
const uint64_t glh_saved_register_mask = 0xff03ff;

void glh_restore_registers(struct glh_saved_state *state, struct glh_perf_fields values,
                           uint64_t pc)
{
    static const uint8_t places[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
                                     REG_RBP, REG_RSP, REG_RIP, REG_EFL, REG_R8,  REG_R9,
                                     REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    greg_t *registers = state->registers.uc_mcontext.gregs;
    for (size_t i = 0; i < sizeof places; i++)
        registers[places[i]] = (greg_t)glh_perf_take(&values, 8);
    if (pc)
        registers[REG_RIP] = (greg_t)pc;
    state->stack.start = registers[REG_RSP];
}
