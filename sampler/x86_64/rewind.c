#include "sampler/x86_64/rewind.h"

#include <sys/param.h>

#include "base/loaded_object.h"
#include "sampler/memory.h"
#include "sampler/saved_state.h"
#include "sampler/x86_64/registers.h"

enum {
    MOST_RESULTS = 32, /* bounds the work, which could double with each step */
    LOWEST_POINTER = 1 << 16,
    RED_ZONE = 128,
    FRAME_BYTES = 1 << 16,
};

struct rewind {
    const struct glh_history *history;
    unsigned results;
};

static const struct glh_value unknown = {0};

static struct glh_value register_before(struct rewind *rewind, unsigned step, ZydisRegister reg);

static struct glh_value number(uint64_t value)
{
    return (struct glh_value){.known = true, .number = value};
}

static struct glh_value number_or_pointer(uint64_t value)
{
    bool points = value >= LOWEST_POINTER && glh_is_user_address(value);
    return (struct glh_value){.known = true, .number = value, .base_pointer = points ? value : 0};
}

static struct glh_value sum(struct glh_value a, struct glh_value b)
{
    return (struct glh_value){a.known && b.known, a.number + b.number,
                              MAX(a.base_pointer, b.base_pointer)};
}

static struct glh_value low_bits(struct glh_value value, unsigned bits)
{
    if (bits >= 64)
        return value;
    return value.known ? number(value.number & ((1ULL << bits) - 1)) : unknown;
}

static int64_t with_sign(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static struct glh_value address_before(struct rewind *rewind, unsigned step,
                                       const ZydisDecodedOperandMem *memory)
{
    const struct glh_instruction *instruction = &rewind->history->steps[step];
    if (memory->segment == ZYDIS_REGISTER_GS)
        return unknown;
    if (ZydisRegisterGetClass(memory->base) == ZYDIS_REGCLASS_IP)
        return number_or_pointer(instruction->end + memory->disp.value);
    struct glh_value address = number_or_pointer(memory->disp.value);
    if (memory->base)
        address = sum(address, register_before(rewind, step, memory->base));
    if (memory->index && memory->type != ZYDIS_MEMOP_TYPE_VSIB) {
        struct glh_value index = register_before(rewind, step, memory->index);
        if (memory->scale > 1)
            index = (struct glh_value){index.known, index.number * memory->scale};
        address = sum(address, index);
    }
    address = low_bits(address, instruction->info.address_width);
    if (memory->segment != ZYDIS_REGISTER_FS)
        return address;
    /* The thread pointer is the end of the thread's variables, and so points into no object. */
    const struct glh_saved_state *saved = glh_saved_state_of(rewind->history->context);
    return sum(address, number(saved ? saved->thread_pointer : glh_thread_pointer()));
}

/* No other thread may unmap a global, a thread-local variable or the running function's frame. */
static bool cannot_be_unmapped(const ucontext_t *context, const ZydisDecodedOperandMem *memory,
                               uint64_t address)
{
    if (memory->index)
        return false;
    if (memory->base == ZYDIS_REGISTER_RSP || memory->base == ZYDIS_REGISTER_RBP)
        return address + RED_ZONE - glh_saved_register(context, ZYDIS_REGISTER_RSP) < FRAME_BYTES;
    return (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_NONE) &&
           glh_find_object(address, &(struct dl_find_object){0});
}

/* Whether the thread is in the same function, at the same depth, as when it was sampled. */
static bool frame_is_live(const struct glh_saved_state *saved)
{
    if (!saved->now || glh_saved_register(saved->now, ZYDIS_REGISTER_RSP) != saved->stack.start)
        return false;
    struct glh_code code = glh_code_around(saved->registers.uc_mcontext.gregs[REG_RIP]);
    return saved->now->uc_mcontext.gregs[REG_RIP] - code.start < code.end - code.start;
}

/* The copy of the stack in a perf record lacks the red zone, and the far end of a large frame. */
static bool read_memory(const ucontext_t *context, const ZydisDecodedOperand *operand,
                        uint64_t address, uint64_t *value)
{
    const struct glh_saved_state *saved = glh_saved_state_of(context);
    unsigned bytes = operand->size / 8;
    if (saved && glh_stack_copy_read(&saved->stack, address, bytes, value))
        return true;
    if (saved && address + RED_ZONE - saved->stack.start < FRAME_BYTES && !frame_is_live(saved))
        return false;
    if (glh_other_process)
        return glh_other_process->read(glh_other_process->context, address, bytes, value);
    *value = 0;
    return cannot_be_unmapped(context, &operand->mem, address)
               ? glh_copy_steady(address, bytes, value)
               : glh_copy_anywhere(address, bytes, value);
}

/* Repeats a load that an earlier step made. */
static struct glh_value reload(struct rewind *rewind, unsigned step,
                               const ZydisDecodedOperand *operand)
{
    const struct glh_history *history = rewind->history;
    for (unsigned later = 0; later < step; later++) {
        if (glh_stores_to(&history->steps[later], &history->steps[step]))
            return unknown;
    }
    struct glh_value address = address_before(rewind, step, &operand->mem);
    if (!address.known || operand->size > 64)
        return unknown;
    uint64_t value;
    bool read = read_memory(history->context, operand, address.number, &value);
    return read ? low_bits(number_or_pointer(value), operand->size) : unknown;
}

static struct glh_value operand_before(struct rewind *rewind, unsigned step, unsigned position)
{
    const ZydisDecodedOperand *operand = &rewind->history->steps[step].operands[position];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return number_or_pointer(operand->imm.value.u);
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN
                   ? address_before(rewind, step, &operand->mem)
                   : reload(rewind, step, operand);
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return unknown;
    struct glh_value whole = register_before(rewind, step, operand->reg.value);
    if (operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH)
        whole.number >>= 8;
    return low_bits(whole, operand->size);
}

static struct glh_value calculate(ZydisMnemonic mnemonic, unsigned bits, uint64_t a, uint64_t b)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_SUB:
        return number(a - b);
    case ZYDIS_MNEMONIC_IMUL:
        return number(a * b);
    case ZYDIS_MNEMONIC_AND:
        return number(a & b);
    case ZYDIS_MNEMONIC_OR:
        return number(a | b);
    case ZYDIS_MNEMONIC_XOR:
        return number(a ^ b);
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHLX:
        return number(a << b % bits);
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SHRX:
        return number(a >> b % bits);
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_SARX:
        return number(with_sign(a, bits) >> b % bits);
    default:
        return unknown;
    }
}

/* The sources are the last two operands, whether or not the first is one of them. */
static struct glh_value binary_result(struct rewind *rewind, unsigned step)
{
    const ZydisDecodedInstruction *info = &rewind->history->steps[step].info;
    if (info->operand_count_visible < 2)
        return unknown;
    struct glh_value a = operand_before(rewind, step, info->operand_count_visible - 2);
    struct glh_value b = operand_before(rewind, step, info->operand_count_visible - 1);
    if (info->mnemonic == ZYDIS_MNEMONIC_ADD)
        return sum(a, b);
    return a.known && b.known ? calculate(info->mnemonic, info->operand_width, a.number, b.number)
                              : unknown;
}

/* What a step left in its first operand. */
static struct glh_value result_of(struct rewind *rewind, unsigned step)
{
    const struct glh_instruction *instruction = &rewind->history->steps[step];
    switch (instruction->info.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_LEA:
        return operand_before(rewind, step, 1);
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE: {
        struct glh_value narrow = operand_before(rewind, step, 1);
        return narrow.known ? number(with_sign(narrow.number, instruction->operands[1].size))
                            : unknown;
    }
    case ZYDIS_MNEMONIC_INC:
        return sum(operand_before(rewind, step, 0), number(1));
    case ZYDIS_MNEMONIC_DEC:
        return sum(operand_before(rewind, step, 0), number(-1));
    default:
        return binary_result(rewind, step);
    }
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister reg)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == reg;
}

/* What `reg` held before `instruction` left `value` in it. */
static struct glh_value undo_one(const struct glh_instruction *instruction, ZydisRegister reg,
                                 uint64_t value)
{
    int64_t increase;
    if (glh_adds_constant(instruction, &increase))
        return low_bits(number(value - increase), instruction->operands[0].size);
    bool pops = instruction->info.mnemonic == ZYDIS_MNEMONIC_POP;
    if ((!pops && instruction->info.mnemonic != ZYDIS_MNEMONIC_PUSH) || reg != ZYDIS_REGISTER_RSP)
        return unknown;
    return number(pops ? value - sizeof value : value + sizeof value);
}

/* Goes back from the saved register by undoing the latest `steps` steps. */
static struct glh_value undo(const struct glh_history *history, unsigned steps, ZydisRegister reg)
{
    struct glh_value value = number(glh_saved_register(history->context, reg));
    for (unsigned step = history->unfinished; step < steps && value.known; step++) {
        if (glh_writes_register(&history->steps[step], reg))
            value = undo_one(&history->steps[step], reg, value.number);
    }
    return value.known ? number_or_pointer(value.number) : unknown;
}

/* A copy that a step made of `reg`, as in `previous = node; node = node->next`. */
static struct glh_value copy_made_by(const struct glh_history *history, unsigned step,
                                     ZydisRegister reg)
{
    const struct glh_instruction *move = &history->steps[step];
    if (move->info.mnemonic != ZYDIS_MNEMONIC_MOV || !is_register(&move->operands[1], reg) ||
        move->operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER ||
        ZydisRegisterGetClass(move->operands[0].reg.value) != ZYDIS_REGCLASS_GPR64)
        return unknown;
    return undo(history, step, move->operands[0].reg.value);
}

unsigned glh_last_writer(const struct glh_history *history, unsigned step, ZydisRegister reg)
{
    do
        step++;
    while (step < history->count && !glh_writes_register(&history->steps[step], reg));
    return step;
}

static struct glh_value register_before(struct rewind *rewind, unsigned step, ZydisRegister reg)
{
    const struct glh_history *history = rewind->history;
    reg = glh_whole_register(reg);
    if (ZydisRegisterGetClass(reg) != ZYDIS_REGCLASS_GPR64)
        return unknown;
    struct glh_value value = undo(history, step + 1, reg);
    unsigned writer = glh_last_writer(history, step, reg);
    for (unsigned earlier = step + 1; earlier < writer && !value.known; earlier++)
        value = copy_made_by(history, earlier, reg);
    if (value.known || writer == history->count || rewind->results++ >= MOST_RESULTS)
        return value;
    if (writer == history->replayed)
        return undo(history, history->stalled, reg);
    const ZydisDecodedOperand *written = &history->steps[writer].operands[0];
    if (written->type != ZYDIS_OPERAND_TYPE_REGISTER || written->size < 32 ||
        glh_whole_register(written->reg.value) != reg)
        return unknown;
    return low_bits(result_of(rewind, writer), written->size);
}

struct glh_value glh_rewind_register(const struct glh_history *history, ZydisRegister reg)
{
    return register_before(&(struct rewind){history}, history->stalled, reg);
}

/* What an instruction adds to the address that its operand spells out. */
static struct glh_value implied_offset(const struct glh_history *history)
{
    const struct glh_instruction *stalled = &history->steps[history->stalled];
    if (stalled->info.mnemonic == ZYDIS_MNEMONIC_XLAT)
        return low_bits(glh_rewind_register(history, ZYDIS_REGISTER_AL), 8);
    if (!glh_indexes_bits(stalled))
        return number(0);
    unsigned bits = stalled->info.operand_width;
    struct glh_value bit = glh_rewind_register(history, stalled->operands[1].reg.value);
    return bit.known ? number((with_sign(bit.number, bits) & -(int64_t)bits) / 8) : unknown;
}

struct glh_value glh_rewind_address(const struct glh_history *history,
                                    const ZydisDecodedOperand *operand)
{
    return sum(address_before(&(struct rewind){history}, history->stalled, &operand->mem),
               implied_offset(history));
}
