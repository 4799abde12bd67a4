/* The one x86-64 decoder, for the sampler and the symbolizer. It is safe in a signal handler: it
 * has no state, takes no lock and allocates nothing. */
#pragma once
#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

struct glh_instruction {
    uint64_t address, end;
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static inline ZydisDecoder glh_x86_decoder(bool lengths_only)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, lengths_only);
    return decoder;
}

/* Decodes the instruction at `address`, whose bytes are at `bytes`. */
static inline bool glh_x86_decode(const void *bytes, size_t available, uint64_t address,
                                  struct glh_instruction *instruction)
{
    ZydisDecoder decoder = glh_x86_decoder(false);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, available, &instruction->info,
                                           instruction->operands)))
        return false;
    instruction->address = address;
    instruction->end = address + instruction->info.length;
    return true;
}

/* Much quicker. 0 if the bytes are no instruction. */
static inline unsigned glh_x86_length(const void *bytes, size_t available)
{
    ZydisDecoder decoder = glh_x86_decoder(true);
    ZydisDecodedInstruction info;
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, available, &info))
               ? info.length
               : 0;
}

enum glh_control { GLH_GOES_ON, GLH_CALLS, GLH_BRANCHES, GLH_JUMPS, GLH_RETURNS, GLH_TRAPS };

static inline enum glh_control glh_control_of(const struct glh_instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    switch (instruction->info.meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return GLH_CALLS;
    case ZYDIS_CATEGORY_COND_BR:
        return GLH_BRANCHES;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return GLH_JUMPS;
    case ZYDIS_CATEGORY_RET:
        return GLH_RETURNS;
    default:
        return mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_INT3 ||
                       mnemonic == ZYDIS_MNEMONIC_HLT
                   ? GLH_TRAPS
                   : GLH_GOES_ON;
    }
}

/* Where a direct jump or branch goes; 0 for any other instruction. */
static inline uint64_t glh_jump_target(const struct glh_instruction *instruction)
{
    enum glh_control control = glh_control_of(instruction);
    return (control == GLH_BRANCHES || control == GLH_JUMPS) &&
                   instruction->info.raw.imm[0].is_relative
               ? instruction->end + instruction->info.raw.imm[0].value.s
               : 0;
}

/* False for jumps, returns and traps. */
static inline bool glh_can_fall_through(const struct glh_instruction *instruction)
{
    return glh_control_of(instruction) <= GLH_BRANCHES;
}

static inline ZydisRegister glh_whole_register(ZydisRegister reg)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
}

/* The registers' numbers are DWARF's up to the sixteenth vector register, but for the flags. */
enum {
    GLH_RAX,
    GLH_RDX,
    GLH_RCX,
    GLH_RBX,
    GLH_RSI,
    GLH_RDI,
    GLH_RBP,
    GLH_RSP,
    GLH_R8,
    GLH_R9,
    GLH_R12 = 12,
    GLH_FLAGS = 16,
    GLH_XMM0,
    GLH_X86_REGISTERS = GLH_XMM0 + 32
};

/* Of the whole register that `reg` is a part of; GLH_X86_REGISTERS for one with no number. */
static inline unsigned glh_register_number(ZydisRegister reg)
{
    static const uint8_t first[] = {GLH_RAX, GLH_RCX, GLH_RDX, GLH_RBX,
                                    GLH_RSP, GLH_RBP, GLH_RSI, GLH_RDI};
    ZydisRegister whole = glh_whole_register(reg);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return whole < ZYDIS_REGISTER_R8 ? first[whole - ZYDIS_REGISTER_RAX]
                                         : whole - ZYDIS_REGISTER_RAX;
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return GLH_XMM0 + (whole - ZYDIS_REGISTER_ZMM0);
    return ZydisRegisterGetClass(reg) == ZYDIS_REGCLASS_FLAGS ? GLH_FLAGS : GLH_X86_REGISTERS;
}
