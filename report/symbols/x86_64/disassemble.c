#include "report/symbols/binary/disassemble.h"

#include <Zydis/Zydis.h>
#include <glib.h>

enum { DWARF_RBP = 6, DWARF_RSP = 7, GENERAL_REGISTERS = 16 };

size_t glh_disassemble(const uint8_t *code, size_t available, uint64_t address,
                       char text[GLH_INSTRUCTION_TEXT_BYTES])
{
    ZydisDisassembledInstruction decoded;
    if (!ZYAN_SUCCESS(
            ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, address, code, available, &decoded)))
        return 0;
    /* Addresses come padded with zeros. */
    g_autoptr(GRegex) zeros = g_regex_new("0x0+(?=\\w)", 0, 0, NULL);
    g_autofree char *shorter = g_regex_replace_literal(zeros, decoded.text, -1, 0, "0x", 0, NULL);
    g_autofree char *lower = g_ascii_strdown(shorter, -1);
    g_strlcpy(text, lower, GLH_INSTRUCTION_TEXT_BYTES);
    return decoded.info.length;
}

static uint64_t bit_of(ZydisRegister part)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    ZydisRegisterClass class = ZydisRegisterGetClass(whole);
    if (whole == ZYDIS_REGISTER_RSP ||
        (class != ZYDIS_REGCLASS_GPR64 && class != ZYDIS_REGCLASS_ZMM))
        return 0;
    return 1ULL << (ZydisRegisterGetId(whole) +
                    (class == ZYDIS_REGCLASS_ZMM ? GENERAL_REGISTERS : 0));
}

static void add_memory(const ZydisDecodedOperand *operand, struct glh_operands *operands)
{
    ZydisRegister base = operand->mem.base;
    bool is_address = operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN;
    bool is_of_frame = base == ZYDIS_REGISTER_RSP || base == ZYDIS_REGISTER_RBP;
    operands->read_registers |= (is_of_frame ? 0 : bit_of(base)) | bit_of(operand->mem.index);
    operands->reads_memory =
        is_address ? is_of_frame : operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    operands->is_in_frame = is_of_frame && !is_address && operand->mem.index == ZYDIS_REGISTER_NONE;
    operands->base = base == ZYDIS_REGISTER_RSP ? DWARF_RSP : DWARF_RBP;
    operands->displacement = operand->mem.disp.value;
}

size_t glh_decode_operands(const uint8_t *code, size_t available, struct glh_operands *operands)
{
    ZydisDisassembledInstruction decoded;
    if (!ZYAN_SUCCESS(
            ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, code, available, &decoded)))
        return 0;
    *operands = (struct glh_operands){.is_call = decoded.info.meta.category == ZYDIS_CATEGORY_CALL,
                                      .is_conditional =
                                          decoded.info.meta.category == ZYDIS_CATEGORY_COND_BR};
    for (const ZydisDecodedOperand *operand = decoded.operands;
         operand < decoded.operands + decoded.info.operand_count; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN)
            add_memory(operand, operands);
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
            operands->jump = operand->imm.value.s;
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            operands->read_registers |= bit_of(operand->reg.value);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            operands->written_registers |= bit_of(operand->reg.value);
    }
    return decoded.info.length;
}
