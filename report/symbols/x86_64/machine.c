#include "report/symbols/binary/machine.h"

#include <Zydis/Zydis.h>

enum { FIRST_VECTOR = 17, VECTORS = 16, SECOND_WORD = 16, WORD = 8 };

const uint8_t glh_argument_registers[GLH_ARGUMENT_REGISTERS] = {5, 4, 1, 2, 8, 9};

/* rbx, rbp, rsp and r12 to r15 */
static const uint64_t kept_by_calls = 1 << 3 | 1 << 6 | 1 << 7 | 0xf << 12;

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint64_t next;
};

static ZydisDecoder decoder(bool minimal)
{
    ZydisDecoder result;
    ZydisDecoderInit(&result, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&result, ZYDIS_DECODER_MODE_MINIMAL, minimal);
    return result;
}

static enum glh_control control_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return GLH_CALLS;
    case ZYDIS_MNEMONIC_JMP:
        return GLH_JUMPS;
    case ZYDIS_MNEMONIC_RET:
        return GLH_RETURNS;
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
        return GLH_STOPS;
    default:
        return instruction->raw.imm[0].is_relative ? GLH_BRANCHES : GLH_GOES_ON;
    }
}

bool glh_decode_step(const uint8_t *code, size_t available, uint64_t address, struct glh_step *step)
{
    ZydisDecoder quick = decoder(true);
    ZydisDecodedInstruction instruction;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&quick, NULL, code, available, &instruction)))
        return false;
    uint64_t next = address + instruction.length;
    *step = (struct glh_step){address, 0, instruction.length, control_of(&instruction)};
    step->is_through_slot = (step->control == GLH_CALLS || step->control == GLH_JUMPS) &&
                            instruction.raw.modrm.mod == 0 && instruction.raw.modrm.rm == 5;
    if (instruction.raw.imm[0].is_relative)
        step->target = next + instruction.raw.imm[0].value.s;
    else if (step->is_through_slot)
        step->target = next + instruction.raw.disp.value;
    return true;
}

static uint8_t number_of(ZydisRegister reg)
{
    static const uint8_t general[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return general[whole - ZYDIS_REGISTER_RAX];
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole < ZYDIS_REGISTER_ZMM0 + VECTORS)
        return FIRST_VECTOR + (whole - ZYDIS_REGISTER_ZMM0);
    return GLH_NO_REGISTER;
}

static bool is_vector(uint8_t reg)
{
    return reg >= FIRST_VECTOR && reg < FIRST_VECTOR + VECTORS;
}

static struct glh_operand memory_operand(const ZydisDecodedOperandMem *memory, uint64_t next)
{
    struct glh_operand result = {
        .slot = {number_of(memory->base), memory->disp.value},
        .is_memory = memory->type != ZYDIS_MEMOP_TYPE_AGEN,
        .is_indexed = memory->index != ZYDIS_REGISTER_NONE,
        .other_base = memory->scale == 1 ? number_of(memory->index) : GLH_NO_REGISTER,
    };
    if (memory->base == ZYDIS_REGISTER_RIP)
        result.slot = (struct glh_slot){GLH_ABSOLUTE, (int64_t)next + memory->disp.value};
    else if (memory->base == ZYDIS_REGISTER_NONE)
        result.slot.base = GLH_ABSOLUTE;
    if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS)
        result.slot.base = result.other_base = GLH_NO_REGISTER;
    return result;
}

/* The first or second word of an operand. */
static struct glh_operand word_of(const struct decoded *decoded, size_t index, bool second)
{
    const ZydisDecodedOperand *operand = &decoded->operands[index];
    struct glh_operand result = glh_in_register(GLH_NO_REGISTER);
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        result = memory_operand(&operand->mem, decoded->next);
        result.slot.offset += second ? WORD : 0;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        result.slot = (struct glh_slot){GLH_ABSOLUTE, operand->imm.value.s};
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        uint8_t reg = number_of(operand->reg.value);
        result.slot.base = reg + (second && is_vector(reg) ? SECOND_WORD : 0);
    }
    return result;
}

static void add_move(struct glh_effect *effect, struct glh_operand to, struct glh_operand from)
{
    effect->moves[effect->move_count++] = (struct glh_move){to, from};
}

static void read_arithmetic(const struct decoded *decoded, struct glh_effect *effect)
{
    ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
    struct glh_operand to = word_of(decoded, 0, false), sum = to;
    struct glh_operand amount = word_of(decoded, 1, false);
    bool is_constant = decoded->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (to.is_memory || (mnemonic == ZYDIS_MNEMONIC_AND && is_constant && amount.slot.offset >= 0))
        return;
    if (is_constant && mnemonic != ZYDIS_MNEMONIC_AND)
        sum.slot.offset = mnemonic == ZYDIS_MNEMONIC_SUB ? -amount.slot.offset : amount.slot.offset;
    else
        sum.is_indexed = true;
    if (mnemonic == ZYDIS_MNEMONIC_ADD && !is_constant && !amount.is_memory)
        sum.other_base = amount.slot.base;
    add_move(effect, to, sum);
    if (mnemonic == ZYDIS_MNEMONIC_ADD && amount.is_memory) { /* the pointer may be the addend */
        add_move(effect, to, amount);
        effect->moves[1].is_conditional = true;
    }
}

/* Compilers join the stores to neighbouring members in a vector register. */
static void read_vector_moves(const struct decoded *decoded, struct glh_effect *effect)
{
    struct glh_operand low = word_of(decoded, 0, false), high = word_of(decoded, 0, true);
    size_t left = decoded->instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    switch (decoded->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOVUPS:
    case ZYDIS_MNEMONIC_MOVAPS:
    case ZYDIS_MNEMONIC_MOVDQU:
    case ZYDIS_MNEMONIC_MOVDQA:
    case ZYDIS_MNEMONIC_VMOVUPS:
    case ZYDIS_MNEMONIC_VMOVAPS:
    case ZYDIS_MNEMONIC_VMOVDQU:
    case ZYDIS_MNEMONIC_VMOVDQA:
        add_move(effect, low, word_of(decoded, 1, false));
        add_move(effect, high, word_of(decoded, 1, true));
        break;
    case ZYDIS_MNEMONIC_PUNPCKLQDQ:
    case ZYDIS_MNEMONIC_MOVLHPS:
    case ZYDIS_MNEMONIC_MOVHPS:
    case ZYDIS_MNEMONIC_PINSRQ:
    case ZYDIS_MNEMONIC_VPUNPCKLQDQ:
    case ZYDIS_MNEMONIC_VMOVLHPS:
    case ZYDIS_MNEMONIC_VMOVHPS:
    case ZYDIS_MNEMONIC_VPINSRQ:
        if (low.is_memory)
            break;
        add_move(effect, low, word_of(decoded, left, false));
        add_move(effect, high, word_of(decoded, left + 1, false));
        break;
    default:
        break;
    }
}

static void read_moves(const struct decoded *decoded, struct glh_effect *effect)
{
    ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
    bool is_word = decoded->operands[0].size == WORD * 8;
    bool is_conditional = decoded->instruction.meta.category == ZYDIS_CATEGORY_CMOV;
    bool is_copy =
        mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_LEA || is_conditional;
    if (mnemonic == ZYDIS_MNEMONIC_MOVQ || mnemonic == ZYDIS_MNEMONIC_VMOVQ ||
        (is_copy && (is_word || decoded->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE))) {
        add_move(effect, word_of(decoded, 0, false), word_of(decoded, 1, false));
        effect->moves[0].is_conditional = is_conditional;
    } else if (is_word && (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB ||
                           mnemonic == ZYDIS_MNEMONIC_AND)) {
        read_arithmetic(decoded, effect);
    } else {
        read_vector_moves(decoded, effect);
    }
}

static void read_operand(const struct decoded *decoded, const ZydisDecodedOperand *operand,
                         struct glh_effect *effect)
{
    bool is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && is_written) {
        uint8_t reg = number_of(operand->reg.value);
        if (reg != GLH_NO_REGISTER)
            effect->written_registers |= (is_vector(reg) ? 1 | UINT64_C(1) << SECOND_WORD : 1)
                                         << reg;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
               operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN) {
        effect->memory = memory_operand(&operand->mem, decoded->next);
        effect->written_bytes = is_written ? operand->size / 8 : 0;
    }
}

void glh_decode_effect(const uint8_t *code, const struct glh_step *step, struct glh_effect *effect)
{
    ZydisDecoder full = decoder(false);
    struct decoded decoded;
    decoded.next = step->address + step->bytes;
    *effect =
        (struct glh_effect){.written_registers = step->control == GLH_CALLS ? ~kept_by_calls : 0};
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&full, code, step->bytes, &decoded.instruction,
                                           decoded.operands)))
        return;
    for (size_t i = 0; i < decoded.instruction.operand_count; i++)
        read_operand(&decoded, &decoded.operands[i], effect);
    if (decoded.instruction.operand_count_visible >= 2)
        read_moves(&decoded, effect);
}
