#include "sampler/x86_64/instruction.h"

#include <string.h>
#include <sys/param.h>

enum {
    SWEEP_BYTES = 64, /* sweeps that start on wrong bytes fall into step well within this */
    SWEEPS = ZYDIS_MAX_INSTRUCTION_LENGTH + 1,
    UNDECODABLE = UINT8_MAX,
};

bool glh_decode(const struct glh_code *code, uint64_t address, struct glh_instruction *instruction)
{
    return address >= code->start && address < code->end &&
           glh_x86_decode((const void *)(address + code->shift), code->end - address, address,
                          instruction);
}

/* The bytes before an instruction, and the lengths of those decoded so far. */
struct sweeps {
    const uint8_t *start;
    unsigned bytes;
    uint8_t lengths[SWEEP_BYTES];
};

static unsigned length_at(struct sweeps *sweeps, unsigned offset)
{
    if (!sweeps->lengths[offset])
        sweeps->lengths[offset] =
            glh_x86_length(sweeps->start + offset, sweeps->bytes - offset) ?: UNDECODABLE;
    return sweeps->lengths[offset];
}

/* The length of the last instruction, or 0 if the sweep does not end on the last byte. */
static unsigned sweep(struct sweeps *sweeps, unsigned offset)
{
    unsigned length = 0;
    for (; offset < sweeps->bytes; offset += length)
        length = length_at(sweeps, offset);
    return offset == sweeps->bytes ? length : 0;
}

static unsigned vote(struct sweeps *sweeps)
{
    uint8_t votes[ZYDIS_MAX_INSTRUCTION_LENGTH + 1] = {0};
    for (unsigned offset = 0; offset < SWEEPS; offset++)
        votes[sweep(sweeps, offset)]++;
    votes[0] = 0;
    unsigned winner = 0;
    for (unsigned length = 1; length < sizeof votes; length++)
        winner = votes[length] && votes[length] >= votes[winner] ? length : winner;
    return winner;
}

bool glh_decode_before(const struct glh_code *code, uint64_t end,
                       struct glh_instruction *instruction)
{
    if (end <= code->start || end > code->end)
        return false;
    struct sweeps sweeps = {.bytes = MIN(end - code->start, SWEEP_BYTES)};
    sweeps.start = (const uint8_t *)(end - sweeps.bytes + code->shift);
    bool in_step = code->starts_function && end - sweeps.bytes == code->start;
    unsigned length = in_step ? sweep(&sweeps, 0) : vote(&sweeps);
    return length && glh_decode(code, end - length, instruction);
}

/* Whether the bytes before `end` look like a jump by `distance`. */
static bool may_end_jump(const struct glh_code *code, uint64_t end, int64_t distance)
{
    const uint8_t *bytes = (const uint8_t *)(end + code->shift);
    if (distance == (int8_t)bytes[-1] && (bytes[-2] >> 4 == 7 || bytes[-2] == 0xeb))
        return true;
    int32_t written = 0;
    if (end - code->start > sizeof written)
        memcpy(&written, bytes - sizeof written, sizeof written);
    return distance && distance == written;
}

/* The next place, from `end` on, at which a jump to `target` could end. The second byte of a long
 * distance stays the same for 256 places, so those far from the target are searched for that. */
static uint64_t next_candidate(const struct glh_code *code, uint64_t target, uint64_t end)
{
    while (end <= code->end && (int8_t)(target - end) != (int64_t)(target - end) &&
           end >= code->start + 3) {
        uint64_t distance = target - end;
        uint64_t run = MIN((distance & 0xff) + 1, code->end + 1 - end);
        if (end < target)
            run = MIN(run, distance - INT8_MAX);
        const uint8_t *found =
            memchr((const void *)(end - 3 + code->shift), (uint8_t)(distance >> 8), run);
        if (found)
            return (uint64_t)found + 3 - code->shift;
        end += run;
    }
    return end;
}

/* Decoding a large function would take a millisecond, so this looks for the jumps' bytes. */
unsigned glh_jumps_to(const struct glh_code *code, uint64_t target, uint64_t *jumps, unsigned most)
{
    unsigned count = 0;
    struct glh_instruction jump;
    for (uint64_t end = code->start + 2;
         count < most && (end = next_candidate(code, target, end)) <= code->end; end++) {
        if (may_end_jump(code, end, (int64_t)(target - end)) &&
            glh_decode_before(code, end, &jump) && glh_jump_target(&jump) == target)
            jumps[count++] = jump.address;
    }
    return count;
}

bool glh_jumps_on_flags(const struct glh_instruction *instruction)
{
    unsigned row = instruction->info.opcode >> 4;
    return glh_control_of(instruction) == GLH_BRANCHES && (row == 7 || row == 8);
}

/* The opcode's low four bits are a condition, of which the lowest negates. */
bool glh_jump_is_taken(const struct glh_instruction *jump, uint64_t flags)
{
    bool carry = flags & ZYDIS_CPUFLAG_CF, zero = flags & ZYDIS_CPUFLAG_ZF;
    bool sign = flags & ZYDIS_CPUFLAG_SF, overflow = flags & ZYDIS_CPUFLAG_OF;
    bool parity = flags & ZYDIS_CPUFLAG_PF, less = sign != overflow;
    const bool holds[] = {overflow, carry, zero, carry || zero, sign, parity, less, less || zero};
    return holds[jump->info.opcode >> 1 & 7] != (jump->info.opcode & 1);
}

bool glh_repeats(const struct glh_instruction *instruction)
{
    return instruction->info.meta.category == ZYDIS_CATEGORY_STRINGOP &&
           instruction->info.attributes &
               (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
}

bool glh_is_fence(const struct glh_instruction *instruction)
{
    const ZydisDecodedOperand *target = &instruction->operands[0], *source = target + 1;
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_OR || mnemonic == ZYDIS_MNEMONIC_ADD)
        return instruction->info.attributes & ZYDIS_ATTRIB_HAS_LOCK &&
               target->mem.base == ZYDIS_REGISTER_RSP &&
               source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && source->imm.value.u == 0;
    return mnemonic == ZYDIS_MNEMONIC_MFENCE || mnemonic == ZYDIS_MNEMONIC_SFENCE;
}

bool glh_indexes_bits(const struct glh_instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    return (mnemonic == ZYDIS_MNEMONIC_BT || mnemonic == ZYDIS_MNEMONIC_BTS ||
            mnemonic == ZYDIS_MNEMONIC_BTR || mnemonic == ZYDIS_MNEMONIC_BTC) &&
           instruction->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
}

bool glh_writes_register(const struct glh_instruction *instruction, ZydisRegister reg)
{
    ZydisRegister whole = glh_whole_register(reg);
    if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64)
        return false;
    if (instruction->info.mnemonic == ZYDIS_MNEMONIC_SYSCALL && whole == ZYDIS_REGISTER_RAX)
        return true;
    for (unsigned i = 0; i < instruction->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            glh_whole_register(operand->reg.value) == whole)
            return true;
    }
    return false;
}

bool glh_adds_constant(const struct glh_instruction *instruction, int64_t *increase)
{
    const ZydisDecodedOperand *target = &instruction->operands[0], *source = target + 1;
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC)
        *increase = mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1;
    else if ((mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) &&
             source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        *increase = mnemonic == ZYDIS_MNEMONIC_ADD ? source->imm.value.s : -source->imm.value.s;
    else
        return false;
    return target->type == ZYDIS_OPERAND_TYPE_REGISTER && target->size >= 32;
}

static bool is_accessed(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM ||
            operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB);
}

const ZydisDecodedOperand *glh_memory_operand(const struct glh_instruction *instruction,
                                              unsigned pick)
{
    if (instruction->info.mnemonic == ZYDIS_MNEMONIC_NOP)
        return NULL;
    bool takes_last = pick & 1 && instruction->info.meta.category == ZYDIS_CATEGORY_STRINGOP;
    const ZydisDecodedOperand *found = NULL;
    for (unsigned i = 0; i < instruction->info.operand_count; i++) {
        if (is_accessed(&instruction->operands[i]) && (!found || takes_last))
            found = &instruction->operands[i];
    }
    return found;
}

uint8_t glh_access_of(const struct glh_instruction *instruction, const ZydisDecodedOperand *operand)
{
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    bool reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ || !writes;
    bool locked = instruction->info.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                  instruction->info.mnemonic == ZYDIS_MNEMONIC_XCHG;
    return (reads ? GLH_READ : 0) | (writes ? GLH_WRITE : 0) | (locked ? GLH_LOCKED : 0);
}

bool glh_overwrites_address(const struct glh_instruction *instruction,
                            const ZydisDecodedOperand *operand)
{
    return glh_writes_register(instruction, operand->mem.base) ||
           glh_writes_register(instruction, operand->mem.index);
}

static uint64_t fixed_part(const struct glh_instruction *instruction,
                           const ZydisDecodedOperandMem *memory)
{
    return memory->disp.value + (memory->base == ZYDIS_REGISTER_RIP ? instruction->end : 0);
}

bool glh_stores_to(const struct glh_instruction *store, const struct glh_instruction *load)
{
    const ZydisDecodedOperand *written = glh_memory_operand(store, 0);
    const ZydisDecodedOperand *read = glh_memory_operand(load, 0);
    if (!written || !read || !(written->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return false;
    const ZydisDecodedOperandMem *a = &written->mem, *b = &read->mem;
    return a->segment == b->segment && a->base == b->base && a->index == b->index &&
           a->scale == b->scale && fixed_part(store, a) == fixed_part(load, b);
}
