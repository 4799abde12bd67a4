#include "report/symbols/binary/machine.h"

#include <elf.h>

#include "arch/x86_64/decode.h"

/* After the decoder's registers come the thread pointer and the second words of xmm0 to xmm15. */
enum { THREAD_POINTER = GLH_X86_REGISTERS, SECOND_WORDS, PAIRED_VECTORS = 16, WORD = 8 };
_Static_assert(SECOND_WORDS + PAIRED_VECTORS <= GLH_REGISTERS, "each register has a number");

static const struct glh_operand constant = {GLH_OPERAND_CONSTANT};
static const struct glh_operand memory = {GLH_OPERAND_MEMORY};
static const struct glh_operand stack = {GLH_OPERAND_REGISTER, GLH_RSP};
static const struct glh_operand frame = {GLH_OPERAND_REGISTER, GLH_RBP};

static uint8_t second_word(uint8_t reg)
{
    return reg >= GLH_XMM0 && reg < GLH_XMM0 + PAIRED_VECTORS ? SECOND_WORDS + reg - GLH_XMM0 : 0;
}

static struct glh_operand register_operand(ZydisRegister name)
{
    unsigned number = glh_register_number(name);
    return number < GLH_X86_REGISTERS ? (struct glh_operand){GLH_OPERAND_REGISTER, number}
                                      : (struct glh_operand){GLH_OPERAND_NONE};
}

static struct glh_operand take_memory(const struct glh_instruction *instruction,
                                      const ZydisDecodedOperand *operand, struct glh_step *step)
{
    step->memory.base = register_operand(operand->mem.base);
    step->memory.index = register_operand(operand->mem.index);
    if (operand->mem.segment == ZYDIS_REGISTER_FS && !step->memory.base.kind)
        step->memory.base = (struct glh_operand){GLH_OPERAND_REGISTER, THREAD_POINTER};
    step->memory.scale = operand->mem.scale;
    step->memory.displacement = operand->mem.disp.value;
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        step->memory.displacement += (int64_t)(step->address + step->length);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        return (struct glh_operand){GLH_OPERAND_ADDRESS};
    step->memory.bytes = MAX(operand->size / 8, 1);
    step->memory.is_repeated = instruction->info.meta.category == ZYDIS_CATEGORY_STRINGOP;
    return memory;
}

static struct glh_operand take_operand(const struct glh_instruction *instruction,
                                       const ZydisDecodedOperand *operand, struct glh_step *step)
{
    switch (operand->type) {
    case ZYDIS_OPERAND_TYPE_REGISTER:
        return register_operand(operand->reg.value);
    case ZYDIS_OPERAND_TYPE_MEMORY:
        return take_memory(instruction, operand, step);
    case ZYDIS_OPERAND_TYPE_IMMEDIATE:
        step->constant = operand->imm.value.s;
        if (operand->imm.is_relative)
            step->constant += (int64_t)(step->address + step->length);
        return constant;
    default:
        return (struct glh_operand){GLH_OPERAND_NONE};
    }
}

/* A step that only knows what depends on what. */
static struct glh_step general_step(const struct glh_instruction *instruction, size_t operand_count)
{
    struct glh_step step = {.address = instruction->address,
                            .length = instruction->info.length,
                            .kind = GLH_STEP_OTHER,
                            .operation = GLH_FIRST_OWN_OPERATION + instruction->info.mnemonic};
    size_t inputs = 0, outputs = 0;
    for (size_t i = 0; i < operand_count; i++) {
        const ZydisDecodedOperand *from = &instruction->operands[i];
        struct glh_operand operand = take_operand(instruction, from, &step);
        if (operand.kind == GLH_OPERAND_NONE)
            continue;
        bool is_read =
            from->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE);
        if ((is_read || operand.kind == GLH_OPERAND_ADDRESS) && inputs < GLH_STEP_INPUTS)
            step.inputs[inputs++] = operand;
        if (from->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && outputs < GLH_STEP_OUTPUTS)
            step.outputs[outputs++] = operand;
    }
    return step;
}

static void compute_with(struct glh_step *step, enum glh_step_kind kind, int64_t number)
{
    step->kind = kind;
    step->inputs[1] = constant;
    step->constant = number;
}

static bool has_equal_inputs(const struct glh_step *step)
{
    return step->inputs[0].kind == GLH_OPERAND_REGISTER &&
           memcmp(&step->inputs[0], &step->inputs[1], sizeof step->inputs[0]) == 0;
}

enum meaning {
    OPAQUE,
    COPY,
    LOAD,
    SUM,
    DIFFERENCE,
    PRODUCT,
    SHIFT,
    UNION,
    CANCEL,
    TEST,
    NEXT,
    PREVIOUS,
    NEGATION,
    MASK,
    COPY_PAIR,
    JOIN
};

/* Widening is taken to keep a value, as it does for any index that does not overflow. A vector
 * stands for its first lane, which is enough to tell a strided gather from an indexed one. */
#define IS(mnemonic) [ZYDIS_MNEMONIC_##mnemonic]
static const uint8_t meanings[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    IS(MOV) = COPY,          IS(MOVD) = COPY,         IS(MOVQ) = COPY,
    IS(VMOVD) = COPY,        IS(VMOVQ) = COPY,        IS(MOVSXD) = COPY,
    IS(CDQE) = COPY,         IS(LEA) = COPY,          IS(VMOVDQA) = COPY,
    IS(VMOVDQA32) = COPY,    IS(VMOVDQA64) = COPY,    IS(VPBROADCASTD) = COPY,
    IS(VPBROADCASTQ) = COPY, IS(VPMOVSXDQ) = COPY,    IS(MOVZX) = LOAD,
    IS(MOVSX) = LOAD,        IS(ADD) = SUM,           IS(VPADDD) = SUM,
    IS(VPADDQ) = SUM,        IS(SUB) = DIFFERENCE,    IS(CMP) = DIFFERENCE,
    IS(IMUL) = PRODUCT,      IS(VPMULLD) = PRODUCT,   IS(VPMULLQ) = PRODUCT,
    IS(VPMULUDQ) = PRODUCT,  IS(SHL) = SHIFT,         IS(VPSLLD) = SHIFT,
    IS(VPSLLQ) = SHIFT,      IS(OR) = UNION,          IS(XOR) = CANCEL,
    IS(PXOR) = CANCEL,       IS(VPXOR) = CANCEL,      IS(XORPS) = CANCEL,
    IS(VXORPS) = CANCEL,     IS(TEST) = TEST,         IS(INC) = NEXT,
    IS(DEC) = PREVIOUS,      IS(NEG) = NEGATION,      IS(AND) = MASK,
    IS(MOVUPS) = COPY_PAIR,  IS(MOVAPS) = COPY_PAIR,  IS(MOVDQU) = COPY_PAIR,
    IS(MOVDQA) = COPY_PAIR,  IS(VMOVUPS) = COPY_PAIR, IS(VMOVAPS) = COPY_PAIR,
    IS(VMOVDQU) = COPY_PAIR, IS(PUNPCKLQDQ) = JOIN,   IS(MOVLHPS) = JOIN,
    IS(MOVHPS) = JOIN,       IS(PINSRQ) = JOIN,       IS(VPUNPCKLQDQ) = JOIN,
    IS(VMOVLHPS) = JOIN,     IS(VMOVHPS) = JOIN,      IS(VPINSRQ) = JOIN,
};

static struct glh_operand next_word(struct glh_operand operand)
{
    if (operand.kind == GLH_OPERAND_MEMORY)
        return (struct glh_operand){GLH_OPERAND_MEMORY, 1};
    uint8_t second = second_word(operand.number);
    return (struct glh_operand){second ? GLH_OPERAND_REGISTER : GLH_OPERAND_NONE, second};
}

/* Compilers join the stores to neighbouring members in a vector register. */
static bool recognise_pair(const struct glh_instruction *instruction, struct glh_step *step)
{
    enum meaning meaning = meanings[instruction->info.mnemonic];
    const ZydisDecodedOperand *operands = instruction->operands;
    struct glh_step pair = *step;
    if (meaning == JOIN && operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER) {
        size_t left = instruction->info.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
        pair.inputs[0] = take_operand(instruction, &operands[left], &pair);
        pair.inputs[1] = take_operand(instruction, &operands[left + 1], &pair);
    } else if (meaning == COPY_PAIR || (meaning == COPY && operands[0].size == 2 * WORD * 8 &&
                                        operands[1].size == operands[0].size)) {
        pair.inputs[1] = next_word(pair.inputs[0]);
    } else {
        return false;
    }
    pair.kind = GLH_STEP_MOVE_PAIR;
    pair.outputs[1] = next_word(pair.outputs[0]);
    if (!pair.inputs[0].kind || !pair.inputs[1].kind || !pair.outputs[1].kind)
        return false;
    *step = pair;
    return true;
}

static void recognise_arithmetic(const struct glh_instruction *instruction, struct glh_step *step)
{
    enum meaning meaning = meanings[instruction->info.mnemonic];
    bool with_constant = step->inputs[1].kind == GLH_OPERAND_CONSTANT;
    if (meaning == COPY || (meaning == LOAD && step->memory.bytes) ||
        (meaning == TEST && has_equal_inputs(step)))
        step->kind = GLH_STEP_MOVE;
    else if (meaning == SUM ||
             (meaning == UNION && with_constant)) /* clang adds to clear bits so */
        step->kind = GLH_STEP_ADD;
    else if (meaning == DIFFERENCE || (meaning == CANCEL && has_equal_inputs(step)))
        step->kind = GLH_STEP_SUBTRACT;
    else if (meaning == PRODUCT && instruction->info.operand_count_visible > 1)
        step->kind = GLH_STEP_MULTIPLY;
    else if (meaning == SHIFT && with_constant)
        compute_with(step, GLH_STEP_MULTIPLY, (int64_t)(1ULL << (step->constant & 63)));
    else if (meaning == NEXT || meaning == PREVIOUS)
        compute_with(step, GLH_STEP_ADD, meaning == NEXT ? 1 : -1);
    else if (meaning == NEGATION)
        compute_with(step, GLH_STEP_MULTIPLY, -1);
    else if (meaning == MASK && with_constant && step->constant < 0)
        step->operation = GLH_OPERATION_ALIGN;
    else if ((instruction->info.mnemonic == ZYDIS_MNEMONIC_SHR ||
              instruction->info.mnemonic == ZYDIS_MNEMONIC_SAR) &&
             with_constant && step->constant == 1)
        step->operation = GLH_OPERATION_HALVE;
    else if (instruction->info.meta.category == ZYDIS_CATEGORY_CMOV)
        step->operation = GLH_OPERATION_SELECT;
}

static enum glh_test test_of(ZydisMnemonic branch)
{
    switch (branch) {
    case ZYDIS_MNEMONIC_JZ:
        return GLH_TAKEN_IF_ZERO;
    case ZYDIS_MNEMONIC_JNZ:
        return GLH_TAKEN_UNLESS_ZERO;
    case ZYDIS_MNEMONIC_JLE:
    case ZYDIS_MNEMONIC_JNLE:
    case ZYDIS_MNEMONIC_JBE:
    case ZYDIS_MNEMONIC_JNBE:
        return GLH_ZERO_WITH_NEGATIVE;
    default:
        return GLH_ZERO_WITH_POSITIVE;
    }
}

static void add_plain(GArray *steps, const struct glh_instruction *instruction,
                      enum glh_step_kind kind)
{
    struct glh_step step = general_step(instruction, instruction->info.operand_count_visible);
    step.kind = kind;
    step.test = test_of(instruction->info.mnemonic);
    if (kind == GLH_STEP_NOTHING)
        step.memory.bytes = 0;
    g_array_append_val(steps, step);
}

static void add_stack_change(GArray *steps, const struct glh_instruction *instruction,
                             struct glh_operand from, int64_t bytes)
{
    struct glh_step step = general_step(instruction, 0);
    step.inputs[0] = from;
    step.outputs[0] = stack;
    compute_with(&step, GLH_STEP_ADD, bytes);
    g_array_append_val(steps, step);
}

static void add_stack_move(GArray *steps, const struct glh_instruction *instruction,
                           struct glh_operand to, struct glh_operand from)
{
    struct glh_step step = general_step(instruction, instruction->info.operand_count_visible);
    if (!step.memory.bytes) {
        step.kind = GLH_STEP_MOVE;
        step.memory.base = stack;
        step.memory.bytes = WORD;
        step.inputs[0] = from.kind ? from : step.inputs[0];
        step.outputs[0] = to.kind ? to : step.outputs[0];
    }
    g_array_append_val(steps, step);
}

static bool add_stack_steps(GArray *steps, const struct glh_instruction *instruction)
{
    const struct glh_operand own = {GLH_OPERAND_NONE};
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
        add_stack_change(steps, instruction, stack, -WORD);
        add_stack_move(steps, instruction, memory, own);
        return true;
    }
    if (mnemonic != ZYDIS_MNEMONIC_POP && mnemonic != ZYDIS_MNEMONIC_LEAVE)
        return false;
    if (mnemonic == ZYDIS_MNEMONIC_LEAVE)
        add_stack_change(steps, instruction, frame, 0);
    add_stack_move(steps, instruction, mnemonic == ZYDIS_MNEMONIC_LEAVE ? frame : own, memory);
    add_stack_change(steps, instruction, stack, WORD);
    return true;
}

static enum glh_step_kind kind_of(const struct glh_instruction *instruction)
{
    static const enum glh_step_kind of_control[] = {
        [GLH_GOES_ON] = GLH_STEP_OTHER,   [GLH_CALLS] = GLH_STEP_CALL,
        [GLH_BRANCHES] = GLH_STEP_BRANCH, [GLH_JUMPS] = GLH_STEP_JUMP,
        [GLH_RETURNS] = GLH_STEP_RETURN,  [GLH_TRAPS] = GLH_STEP_STOP};
    switch (instruction->info.meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
        return GLH_STEP_NOTHING;
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
        return GLH_STEP_PREFETCH;
    default:
        return of_control[glh_control_of(instruction)];
    }
}

static void add_steps(GArray *steps, const struct glh_instruction *instruction)
{
    enum glh_step_kind kind = kind_of(instruction);
    if (kind != GLH_STEP_OTHER) {
        add_plain(steps, instruction, kind);
    } else if (!add_stack_steps(steps, instruction)) {
        struct glh_step step = general_step(instruction, instruction->info.operand_count);
        if (!recognise_pair(instruction, &step))
            recognise_arithmetic(instruction, &step);
        g_array_append_val(steps, step);
    }
}

static void decode(const struct glh_function_code *code, GArray *steps)
{
    struct glh_instruction instruction;
    for (uint64_t at = code->start;
         at < code->end &&
         glh_x86_decode(code->bytes + (at - code->start), code->end - at, at, &instruction);
         at = instruction.end)
        add_steps(steps, &instruction);
}

const struct glh_machine glh_host_machine = {
    .elf_machine = EM_X86_64,
    .stack = GLH_RSP,
    .frame = GLH_RBP,
    .flags = GLH_FLAGS,
    .arguments = {GLH_RDI, GLH_RSI, GLH_RDX, GLH_RCX, GLH_R8, GLH_R9},
    .results = {GLH_RAX, GLH_RDX},
    .kept_by_calls =
        1 << GLH_RBX | 1 << GLH_RSP | 1 << GLH_RBP | 0xf << GLH_R12 | UINT64_C(1) << THREAD_POINTER,
    .general = (1 << GLH_FLAGS) - 1,
    .return_address_bytes = WORD,
    .stub_bytes = 16,
    .second_word = second_word,
    .decode = decode,
};
