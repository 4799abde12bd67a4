#include "sim/tool/paths.h"

enum { MAX_OPS = GLH_SLOTS - GLH_REGISTER_SLOTS, REGISTER_BYTES = 8 };

/* The slots that a value is computed from. Any past the first few are dropped. */
struct inputs {
    glh_slot slots[GLH_DATA_INPUTS];
};

struct value {
    struct inputs inputs;
    uint16_t instruction;  /* that made it */
    uint8_t cycles;        /* since its inputs */
    bool is_loaded;        /* it follows a load of that instruction */
    bool is_stack_pointer; /* or a constant away from it, which a core knows without waiting */
};

static struct {
    const IRSB *block; /* NULL without --timing */
    const VexGuestLayout *layout;
    struct value *values;
    uint32_t value_capacity;
    glh_slot registers[GLH_REGISTER_SLOTS]; /* where each one's value now is */
    struct glh_op ops[MAX_OPS];
    struct glh_path_site *exits[MAX_OPS];
    uint16_t op_count, access_count, exit_count;
    bool touches_memory[MAX_OPS]; /* by instruction */

    /* The instruction under way. */
    glh_instruction_id place;
    uint16_t number, first_op;
    struct value all, stored_or_loaded;
    bool is_locked;
} code;

static void add_input(struct inputs *inputs, glh_slot slot)
{
    size_t i = 0;
    while (i < GLH_DATA_INPUTS && inputs->slots[i] && inputs->slots[i] != slot)
        i++;
    if (i < GLH_DATA_INPUTS && slot)
        inputs->slots[i] = slot;
}

static void join(struct value *value, struct value other)
{
    for (size_t i = 0; i < GLH_DATA_INPUTS; i++)
        add_input(&value->inputs, other.inputs.slots[i]);
    value->cycles = VG_MAX(value->cycles, other.cycles);
    value->is_loaded |= other.is_loaded;
}

/* Where later instructions find a value. A copy takes no time, and an address no load. */
static glh_slot slot_of(struct value value)
{
    bool is_copy = !value.cycles && !value.inputs.slots[1];
    if (!value.is_loaded && (is_copy || code.touches_memory[value.instruction]))
        return value.inputs.slots[0];
    return GLH_REGISTER_SLOTS + value.instruction;
}

static struct value in_slot(glh_slot slot, bool is_stack_pointer)
{
    return (struct value){{{slot}}, code.number, .is_stack_pointer = is_stack_pointer};
}

static struct value atom(const IRExpr *expression)
{
    if (expression->tag != Iex_RdTmp)
        return in_slot(0, false);
    struct value value = code.values[expression->Iex.RdTmp.tmp];
    return value.instruction == code.number ? value
                                            : in_slot(slot_of(value), value.is_stack_pointer);
}

static uint8_t cycles_of(IROp operation, uint8_t otherwise)
{
    switch (operation) {
    case Iop_Mul8 ... Iop_Mul64:
    case Iop_MullS8 ... Iop_MullU64:
    case Iop_Add32F0x4:
    case Iop_Sub32F0x4:
    case Iop_Mul32F0x4:
    case Iop_Add64F0x2:
    case Iop_Sub64F0x2:
    case Iop_Mul64F0x2:
    case Iop_I32StoF64:
    case Iop_I64StoF64:
    case Iop_F64toI32S:
    case Iop_F64toI64S:
    case Iop_CmpF64:
        return 3;
    case Iop_DivU32 ... Iop_DivModU32to32:
    case Iop_DivF64:
    case Iop_Div32F0x4:
    case Iop_Div64F0x2:
    case Iop_Div32Fx4:
    case Iop_Div64Fx2:
    case Iop_Div32Fx8:
    case Iop_Div64Fx4:
    case Iop_Sqrt32F0x4:
    case Iop_Sqrt64F0x2:
    case Iop_Sqrt32Fx4:
    case Iop_Sqrt64Fx2:
    case Iop_Sqrt32Fx8:
    case Iop_Sqrt64Fx4:
        return 13;
    default:
        return otherwise;
    }
}

/* `operands` ends with NULL. */
static struct value computed(uint8_t cycles, IRExpr *const *operands)
{
    struct value value = {.instruction = code.number, .cycles = cycles};
    for (; *operands; operands++)
        join(&value, atom(*operands));
    return value;
}

static struct value binary(const IRExpr *expression)
{
    IROp operation = expression->Iex.Binop.op;
    IRExpr *left = expression->Iex.Binop.arg1, *right = expression->Iex.Binop.arg2;
    if ((operation == Iop_Add64 || operation == Iop_Sub64) && right->tag == Iex_Const &&
        atom(left).is_stack_pointer)
        return atom(left);
    return computed(cycles_of(operation, 1), (IRExpr *[]){left, right, NULL});
}

/* Operations with three or four operands are those of floating point. */
static struct value value_of(const IRExpr *expression)
{
    switch (expression->tag) {
    case Iex_Get:
        return in_slot(code.registers[expression->Iex.Get.offset / REGISTER_BYTES],
                       expression->Iex.Get.offset == code.layout->offset_SP);
    case Iex_Load:
        code.touches_memory[code.number] = true;
        return (struct value){.instruction = code.number, .is_loaded = true};
    case Iex_Unop:
        return computed(cycles_of(expression->Iex.Unop.op, 0),
                        (IRExpr *[]){expression->Iex.Unop.arg, NULL});
    case Iex_Binop:
        return binary(expression);
    case Iex_Triop: {
        const IRTriop *three = expression->Iex.Triop.details;
        return computed(cycles_of(three->op, 3), (IRExpr *[]){three->arg2, three->arg3, NULL});
    }
    case Iex_Qop: {
        const IRQop *four = expression->Iex.Qop.details;
        return computed(4, (IRExpr *[]){four->arg2, four->arg3, four->arg4, NULL});
    }
    case Iex_ITE:
        return computed(1, (IRExpr *[]){expression->Iex.ITE.cond, expression->Iex.ITE.iftrue,
                                        expression->Iex.ITE.iffalse, NULL});
    case Iex_CCall:
        return computed(1, expression->Iex.CCall.args);
    default:
        return atom(expression);
    }
}

void glh_paths_begin(const IRSB *block, const VexGuestLayout *layout)
{
    if (!glh_run.simulator.timing)
        return;
    tl_assert(layout->total_sizeB <= GLH_REGISTER_SLOTS * REGISTER_BYTES);
    uint32_t count = (uint32_t)block->tyenv->types_used;
    code.values = glh_reserve(code.values, &code.value_capacity, count + 1, sizeof *code.values);
    VG_(memset)(code.values, 0, count * sizeof *code.values);
    for (glh_slot slot = 0; slot < (glh_slot)GLH_REGISTER_SLOTS; slot++)
        code.registers[slot] = slot;
    code.block = block;
    code.layout = layout;
    code.op_count = code.access_count = code.exit_count = code.number = code.first_op = 0;
    code.place = 0;
}

static struct glh_op *add_op(uint8_t flags)
{
    tl_assert(code.op_count < MAX_OPS);
    struct glh_op *op = &code.ops[code.op_count++];
    *op = (struct glh_op){code.place, .result = GLH_REGISTER_SLOTS + code.number, .flags = flags};
    return op;
}

void glh_paths_add_access(const IRExpr *address, uint8_t access)
{
    if (!code.block || !code.place)
        return;
    struct value value = atom(address);
    struct glh_op *op =
        add_op((access & GLH_READ ? GLH_OP_LOADS : 0) | (access & GLH_WRITE ? GLH_OP_STORES : 0) |
               (value.is_stack_pointer ? GLH_OP_ON_STACK : 0));
    VG_(memcpy)(op->address, value.inputs.slots, sizeof op->address);
    code.access_count++;
}

/* Gives the instruction's arithmetic to its last access, or to an op of its own. */
static void end_instruction(uint8_t flags)
{
    if (code.place) {
        bool has_access = code.op_count > code.first_op;
        struct glh_op *op = has_access ? &code.ops[code.op_count - 1] : add_op(0);
        struct value value = has_access ? code.stored_or_loaded : code.all;
        if (op > &code.ops[code.first_op])
            add_input(&value.inputs, op->result);
        VG_(memcpy)(op->data, value.inputs.slots, sizeof op->data);
        op->cycles = value.cycles;
        op->flags |= flags | (code.is_locked ? GLH_OP_LOCKED : 0);
    }
    tl_assert(code.number + 1 < MAX_OPS);
    code.touches_memory[++code.number] = code.is_locked = false;
    code.first_op = code.op_count;
    code.all = code.stored_or_loaded = (struct value){0};
}

void glh_paths_add_instruction(glh_instruction_id place)
{
    if (!code.block)
        return;
    /* What follows a branch within its instruction is often nothing. */
    bool is_spent = code.op_count && code.op_count == code.first_op && !code.all.cycles &&
                    code.ops[code.op_count - 1].place == code.place;
    code.place = is_spent ? 0 : code.place;
    end_instruction(0);
    code.place = place;
}

static void define(IRTemp temporary, struct value value)
{
    code.values[temporary] = value;
    if (value.cycles || value.inputs.slots[1])
        join(&code.all, value);
    if (value.is_loaded)
        join(&code.stored_or_loaded, value);
}

void glh_paths_add_statement(const IRStmt *statement)
{
    if (!code.block)
        return;
    struct value loaded = {.instruction = code.number, .is_loaded = true};
    switch (statement->tag) {
    case Ist_WrTmp:
        define(statement->Ist.WrTmp.tmp, value_of(statement->Ist.WrTmp.data));
        break;
    case Ist_Put:
        if (statement->Ist.Put.offset != code.layout->offset_IP)
            code.registers[statement->Ist.Put.offset / REGISTER_BYTES] =
                slot_of(atom(statement->Ist.Put.data));
        break;
    case Ist_Store:
        code.touches_memory[code.number] = true;
        join(&code.stored_or_loaded, atom(statement->Ist.Store.data));
        break;
    case Ist_LoadG:
        define(statement->Ist.LoadG.details->dst, loaded);
        break;
    case Ist_CAS:
        code.is_locked = true;
        define(statement->Ist.CAS.details->oldLo, loaded);
        break;
    default:
        break;
    }
}

static void *copy_of(const void *items, size_t bytes)
{
    return VG_(memcpy)(VG_(malloc)(GLH_COST_CENTRE, bytes + 1), items, bytes);
}

static struct glh_path_site *new_path(bool leaves_early, bool is_indirect)
{
    struct glh_move moves[GLH_REGISTER_SLOTS];
    uint16_t count = 0;
    for (glh_slot slot = 1; slot < (glh_slot)GLH_REGISTER_SLOTS; slot++)
        if (code.registers[slot] != slot)
            moves[count++] = (struct glh_move){slot, code.registers[slot]};
    struct glh_path_site site = {{GLH_SITE_PATH},
                                 {NULL, copy_of(moves, count * sizeof *moves), code.op_count, count,
                                  code.access_count, leaves_early, is_indirect}};
    return code.exits[code.exit_count++] = copy_of(&site, sizeof site);
}

static void end_with_branch(const IRExpr *condition)
{
    join(&code.all, atom(condition));
    code.all.cycles = 1;
    end_instruction(GLH_OP_BRANCHES);
}

struct glh_path_site *glh_paths_add_exit(const IRStmt *exit)
{
    if (!code.block || (exit && (exit->Ist.Exit.jk != Ijk_Boring || !code.place)))
        return NULL;
    if (exit) {
        end_with_branch(exit->Ist.Exit.guard);
        return new_path(true, false);
    }
    bool is_indirect =
        code.place && code.block->next->tag != Iex_Const && code.block->jumpkind != Ijk_Ret;
    if (is_indirect)
        end_with_branch(code.block->next);
    else
        glh_paths_add_instruction(0);
    if (!code.op_count)
        return NULL;
    struct glh_path_site *last = new_path(false, is_indirect);
    const struct glh_op *ops = copy_of(code.ops, code.op_count * sizeof *ops);
    for (size_t i = 0; i < code.exit_count; i++)
        code.exits[i]->path.ops = ops;
    return last;
}
