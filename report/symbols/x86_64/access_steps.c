#include "report/symbols/loops/steps.h"

#include <Zydis/Zydis.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, FIRST_VECTOR = 16, FLAGS = 48, WORD = 8 };

const struct glh_convention glh_convention = {
    .stack = RSP,
    .flags = FLAGS,
    .arguments = {RDI, RSI, RDX, RCX, R8, R9},
    .kept_by_calls = 1 << RBX | 1 << RSP | 1 << RBP | 0xf000,
    .return_address_bytes = WORD,
};

struct instruction {
    uint64_t address;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static const struct glh_access_operand constant = {GLH_OPERAND_CONSTANT};
static const struct glh_access_operand memory = {GLH_OPERAND_MEMORY};
static const struct glh_access_operand stack = {GLH_OPERAND_REGISTER, RSP};
static const struct glh_access_operand frame = {GLH_OPERAND_REGISTER, RBP};
static const struct glh_access_operand flags = {GLH_OPERAND_REGISTER, FLAGS};

static struct glh_access_operand register_operand(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_FLAGS)
        return flags;
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return (struct glh_access_operand){GLH_OPERAND_REGISTER, whole - ZYDIS_REGISTER_RAX};
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return (struct glh_access_operand){GLH_OPERAND_REGISTER,
                                           FIRST_VECTOR + whole - ZYDIS_REGISTER_ZMM0};
    return (struct glh_access_operand){GLH_OPERAND_NONE};
}

static struct glh_access_operand take_memory(const struct instruction *instruction,
                                             const ZydisDecodedOperand *operand,
                                             struct glh_access_step *step)
{
    step->memory.base = register_operand(operand->mem.base);
    step->memory.index = register_operand(operand->mem.index);
    step->memory.scale = operand->mem.scale;
    step->memory.displacement = operand->mem.disp.value;
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        step->memory.displacement += (int64_t)(step->address + step->length);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        return (struct glh_access_operand){GLH_OPERAND_ADDRESS};
    step->memory.bytes = MAX(operand->size / 8, 1);
    step->memory.is_repeated = instruction->decoded.meta.category == ZYDIS_CATEGORY_STRINGOP;
    return memory;
}

static struct glh_access_operand take_operand(const struct instruction *instruction,
                                              const ZydisDecodedOperand *operand,
                                              struct glh_access_step *step)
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
        return (struct glh_access_operand){GLH_OPERAND_NONE};
    }
}

/* A step that only knows what depends on what. */
static struct glh_access_step general_step(const struct instruction *instruction,
                                           size_t operand_count)
{
    struct glh_access_step step = {.address = instruction->address,
                                   .length = instruction->decoded.length,
                                   .kind = GLH_STEP_OTHER,
                                   .operation = instruction->decoded.mnemonic};
    size_t inputs = 0, outputs = 0;
    for (size_t i = 0; i < operand_count; i++) {
        const ZydisDecodedOperand *from = &instruction->operands[i];
        struct glh_access_operand operand = take_operand(instruction, from, &step);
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

static void compute_with(struct glh_access_step *step, enum glh_access_step_kind kind,
                         int64_t number)
{
    step->kind = kind;
    step->inputs[1] = constant;
    step->constant = number;
}

static bool has_equal_inputs(const struct glh_access_step *step)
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
    NEGATION
};

/* Widening is taken to keep a value, as it does for any index that does not overflow. A vector
 * stands for its first lane, which is enough to tell a strided gather from an indexed one. */
#define IS(mnemonic) [ZYDIS_MNEMONIC_##mnemonic]
static const uint8_t meanings[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    IS(MOV) = COPY,          IS(MOVD) = COPY,      IS(MOVQ) = COPY,       IS(VMOVD) = COPY,
    IS(VMOVQ) = COPY,        IS(MOVSXD) = COPY,    IS(CDQE) = COPY,       IS(LEA) = COPY,
    IS(VMOVDQA) = COPY,      IS(VMOVDQA32) = COPY, IS(VMOVDQA64) = COPY,  IS(VPBROADCASTD) = COPY,
    IS(VPBROADCASTQ) = COPY, IS(VPMOVSXDQ) = COPY, IS(MOVZX) = LOAD,      IS(MOVSX) = LOAD,
    IS(ADD) = SUM,           IS(VPADDD) = SUM,     IS(VPADDQ) = SUM,      IS(SUB) = DIFFERENCE,
    IS(CMP) = DIFFERENCE,    IS(IMUL) = PRODUCT,   IS(VPMULLD) = PRODUCT, IS(VPMULLQ) = PRODUCT,
    IS(VPMULUDQ) = PRODUCT,  IS(SHL) = SHIFT,      IS(VPSLLD) = SHIFT,    IS(VPSLLQ) = SHIFT,
    IS(OR) = UNION,          IS(XOR) = CANCEL,     IS(PXOR) = CANCEL,     IS(VPXOR) = CANCEL,
    IS(XORPS) = CANCEL,      IS(VXORPS) = CANCEL,  IS(TEST) = TEST,       IS(INC) = NEXT,
    IS(DEC) = PREVIOUS,      IS(NEG) = NEGATION,
};

static void recognise_arithmetic(const struct instruction *instruction,
                                 struct glh_access_step *step)
{
    enum meaning meaning = meanings[instruction->decoded.mnemonic];
    bool with_constant = step->inputs[1].kind == GLH_OPERAND_CONSTANT;
    if (meaning == COPY || (meaning == LOAD && step->memory.bytes) ||
        (meaning == TEST && has_equal_inputs(step)))
        step->kind = GLH_STEP_MOVE;
    else if (meaning == SUM ||
             (meaning == UNION && with_constant)) /* clang adds to clear bits so */
        step->kind = GLH_STEP_ADD;
    else if (meaning == DIFFERENCE || (meaning == CANCEL && has_equal_inputs(step)))
        step->kind = GLH_STEP_SUBTRACT;
    else if (meaning == PRODUCT && instruction->decoded.operand_count_visible > 1)
        step->kind = GLH_STEP_MULTIPLY;
    else if (meaning == SHIFT && with_constant)
        compute_with(step, GLH_STEP_MULTIPLY, (int64_t)(1ULL << (step->constant & 63)));
    else if (meaning == NEXT || meaning == PREVIOUS)
        compute_with(step, GLH_STEP_ADD, meaning == NEXT ? 1 : -1);
    else if (meaning == NEGATION)
        compute_with(step, GLH_STEP_MULTIPLY, -1);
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

static void add_plain(GArray *steps, const struct instruction *instruction,
                      enum glh_access_step_kind kind)
{
    struct glh_access_step step =
        general_step(instruction, instruction->decoded.operand_count_visible);
    step.kind = kind;
    step.test = test_of(instruction->decoded.mnemonic);
    if (kind == GLH_STEP_NOTHING)
        step.memory.bytes = 0;
    g_array_append_val(steps, step);
}

static void add_stack_change(GArray *steps, const struct instruction *instruction,
                             struct glh_access_operand from, int64_t bytes)
{
    struct glh_access_step step = general_step(instruction, 0);
    step.inputs[0] = from;
    step.outputs[0] = stack;
    compute_with(&step, GLH_STEP_ADD, bytes);
    g_array_append_val(steps, step);
}

static void add_stack_move(GArray *steps, const struct instruction *instruction,
                           struct glh_access_operand to, struct glh_access_operand from)
{
    struct glh_access_step step =
        general_step(instruction, instruction->decoded.operand_count_visible);
    if (!step.memory.bytes) {
        step.kind = GLH_STEP_MOVE;
        step.memory.base = stack;
        step.memory.bytes = WORD;
        step.inputs[0] = from.kind ? from : step.inputs[0];
        step.outputs[0] = to.kind ? to : step.outputs[0];
    }
    g_array_append_val(steps, step);
}

static bool add_stack_steps(GArray *steps, const struct instruction *instruction)
{
    const struct glh_access_operand own = {GLH_OPERAND_NONE};
    ZydisMnemonic mnemonic = instruction->decoded.mnemonic;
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

static enum glh_access_step_kind kind_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
        return GLH_STEP_NOTHING;
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
        return GLH_STEP_PREFETCH;
    case ZYDIS_CATEGORY_CALL:
        return GLH_STEP_CALL;
    case ZYDIS_CATEGORY_COND_BR:
        return GLH_STEP_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return GLH_STEP_JUMP;
    case ZYDIS_CATEGORY_RET:
        return GLH_STEP_RETURN;
    case ZYDIS_CATEGORY_INTERRUPT:
        return GLH_STEP_STOP;
    default:
        return decoded->mnemonic == ZYDIS_MNEMONIC_UD2 ? GLH_STEP_STOP : GLH_STEP_OTHER;
    }
}

static void add_steps(GArray *steps, const struct instruction *instruction)
{
    enum glh_access_step_kind kind = kind_of(&instruction->decoded);
    if (kind != GLH_STEP_OTHER) {
        add_plain(steps, instruction, kind);
    } else if (!add_stack_steps(steps, instruction)) {
        struct glh_access_step step = general_step(instruction, instruction->decoded.operand_count);
        recognise_arithmetic(instruction, &step);
        g_array_append_val(steps, step);
    }
}

GArray *glh_steps_decode(const struct glh_function_code *code)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    GArray *steps = g_array_new(false, false, sizeof(struct glh_access_step));
    struct instruction instruction = {.address = code->start};
    while (instruction.address < code->end &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(
               &decoder, code->bytes + (instruction.address - code->start),
               code->end - instruction.address, &instruction.decoded, instruction.operands))) {
        add_steps(steps, &instruction);
        instruction.address += instruction.decoded.length;
    }
    return steps;
}
