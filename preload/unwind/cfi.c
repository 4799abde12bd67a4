/* Reads DWARF call frame information, as far as a rule needs it. Unwinding libraries lock, map
 * memory, open pipes and change the signal mask, which a signal handler inside malloc must not. */
#include "base/eh_frame.h"
#include "preload/unwind/cfi_input.h"
#include "preload/unwind/rules.h"

enum { MOST_OPERANDS = 8, MOST_SAVED_ROWS = 16 };

/* A value, in terms of the frame's registers. */
struct value {
    enum { UNKNOWN, UNCHANGED, SUM, STORED_AT_SUM } kind;
    enum glh_base base; /* none for a constant */
    uint64_t offset;
};

struct row {
    struct value cfa, fp, return_address;
};

/* Runs the instructions of a CIE and an FDE up to `target`. */
struct machine {
    const struct glh_loaded_module *module;
    uintptr_t location, target;
    uint64_t code_factor, data_factor, return_column;
    unsigned pointer_encoding;
    bool has_augmentation;
    struct row row, initial, saved[MOST_SAVED_ROWS];
    size_t saved_count; /* of which the deepest may not have been kept */
};

static const struct value unknown = {UNKNOWN};

static struct value register_plus(uint64_t number, uint64_t offset)
{
    if (number != GLH_DWARF_SP && number != GLH_DWARF_FP)
        return unknown;
    return (struct value){SUM, number == GLH_DWARF_SP ? GLH_BASE_SP : GLH_BASE_FP, offset};
}

static struct value constant(uint64_t number)
{
    return (struct value){SUM, GLH_BASE_NONE, number};
}

static struct value stored_at(struct value address)
{
    return address.kind == SUM ? (struct value){STORED_AT_SUM, address.base, address.offset}
                               : unknown;
}

/* Those that the expressions for a procedure linkage table use. */
static struct value operate(unsigned operation, struct value a, struct value b)
{
    if (a.kind != SUM || b.kind != SUM || b.base || (a.base && operation != DW_OP_plus))
        return unknown;
    switch (operation) {
    case DW_OP_plus:
        return (struct value){SUM, a.base, a.offset + b.offset};
    case DW_OP_and:
        return constant(a.offset & b.offset);
    case DW_OP_ge:
        return constant((int64_t)a.offset >= (int64_t)b.offset);
    case DW_OP_shl:
        return constant(a.offset << b.offset % 64);
    default:
        return unknown;
    }
}

static struct value evaluate(const struct machine *machine, struct glh_cfi_input in)
{
    struct value stack[MOST_OPERANDS] = {{SUM, GLH_BASE_CFA}}, *top = stack;
    while (in.at < in.end && top < stack + MOST_OPERANDS - 1 && top->kind != UNKNOWN) {
        unsigned operation = glh_cfi_unsigned(&in, 1);
        if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
            *++top = constant(operation - DW_OP_lit0);
        } else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
            uint64_t number = operation - DW_OP_breg0, offset = glh_cfi_sleb(&in);
            *++top = number == GLH_DWARF_PC ? constant(machine->target + offset)
                                            : register_plus(number, offset);
        } else if (operation == DW_OP_deref) {
            *top = stored_at(*top);
        } else if (operation == DW_OP_plus_uconst) {
            *top = operate(DW_OP_plus, *top, constant(glh_cfi_uleb(&in)));
        } else if (top > stack) {
            top--;
            *top = operate(operation, top[0], top[1]);
        } else {
            return unknown;
        }
    }
    return in.at < in.end || in.failed ? unknown : *top;
}

static void set(struct machine *machine, uint64_t column, struct value value)
{
    if (column == machine->return_column)
        machine->row.return_address = value;
    else if (column == GLH_DWARF_FP)
        machine->row.fp = value;
}

static void restore(struct machine *machine, uint64_t column)
{
    set(machine, column,
        column == GLH_DWARF_FP ? machine->initial.fp : machine->initial.return_address);
}

static struct value saved_in_frame(const struct machine *machine, uint64_t factored_offset)
{
    return (struct value){STORED_AT_SUM, GLH_BASE_CFA, factored_offset * machine->data_factor};
}

/* For the instructions whose first operand is the column that they describe. */
static struct value column_rule(const struct machine *machine, unsigned instruction,
                                struct glh_cfi_input *in)
{
    switch (instruction) {
    case DW_CFA_offset_extended:
        return saved_in_frame(machine, glh_cfi_uleb(in));
    case DW_CFA_offset_extended_sf:
        return saved_in_frame(machine, glh_cfi_sleb(in));
    case DW_CFA_expression:
        return stored_at(evaluate(machine, glh_cfi_block(in)));
    case DW_CFA_val_expression:
        return evaluate(machine, glh_cfi_block(in));
    case DW_CFA_same_value:
        return (struct value){UNCHANGED};
    case DW_CFA_undefined:
        return unknown;
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        glh_cfi_sleb(in);
        return unknown;
    default:
        glh_cfi_fail(in);
        return unknown;
    }
}

/* The offset outlives an unknown register, since a later instruction may change only that. */
static void set_cfa_register(struct value *cfa, uint64_t number)
{
    struct value base = register_plus(number, 0);
    *cfa = (struct value){base.kind, base.base, cfa->offset};
}

static void execute(struct machine *machine, unsigned instruction, struct glh_cfi_input *in)
{
    struct value *cfa = &machine->row.cfa;
    switch (instruction) {
    case DW_CFA_nop:
        break;
    case DW_CFA_GNU_args_size:
        glh_cfi_uleb(in);
        break;
    case DW_CFA_set_loc:
        machine->location = glh_cfi_pointer(in, machine->pointer_encoding);
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->location +=
            machine->code_factor * glh_cfi_unsigned(in, 1 << (instruction - DW_CFA_advance_loc1));
        break;
    case DW_CFA_def_cfa:
        set_cfa_register(cfa, glh_cfi_uleb(in));
        /* fall through */
    case DW_CFA_def_cfa_offset:
        cfa->offset = glh_cfi_uleb(in);
        break;
    case DW_CFA_def_cfa_sf:
        set_cfa_register(cfa, glh_cfi_uleb(in));
        /* fall through */
    case DW_CFA_def_cfa_offset_sf:
        cfa->offset = glh_cfi_sleb(in) * machine->data_factor;
        break;
    case DW_CFA_def_cfa_register:
        set_cfa_register(cfa, glh_cfi_uleb(in));
        break;
    case DW_CFA_def_cfa_expression:
        *cfa = evaluate(machine, glh_cfi_block(in));
        break;
    case DW_CFA_restore_extended:
        restore(machine, glh_cfi_uleb(in));
        break;
    case DW_CFA_remember_state:
        if (machine->saved_count++ < MOST_SAVED_ROWS)
            machine->saved[machine->saved_count - 1] = machine->row;
        break;
    case DW_CFA_restore_state:
        machine->row = --machine->saved_count < MOST_SAVED_ROWS
                           ? machine->saved[machine->saved_count]
                           : (struct row){unknown, unknown, unknown};
        break;
    default: {
        uint64_t column = glh_cfi_uleb(in);
        set(machine, column, column_rule(machine, instruction, in));
    }
    }
}

static bool run(struct machine *machine, struct glh_cfi_input in)
{
    while (in.at < in.end && machine->location <= machine->target) {
        unsigned instruction = glh_cfi_unsigned(&in, 1), operand = instruction & 0x3f;
        if (instruction - operand == DW_CFA_advance_loc)
            machine->location += machine->code_factor * operand;
        else if (instruction - operand == DW_CFA_offset)
            set(machine, operand, saved_in_frame(machine, glh_cfi_uleb(&in)));
        else if (instruction - operand == DW_CFA_restore)
            restore(machine, operand);
        else
            execute(machine, instruction, &in);
    }
    return !in.failed;
}

/* The CIE or FDE at an address, after its length. */
static struct glh_cfi_input entry_at(const struct glh_loaded_module *module, uintptr_t address)
{
    if (!address || !glh_module_holds(module, address))
        return (struct glh_cfi_input){.failed = true};
    struct glh_cfi_input in = {address, module->record.end};
    return glh_cfi_take(&in, glh_cfi_unsigned(&in, 4));
}

static void read_augmentation(struct machine *machine, struct glh_cfi_input letters,
                              struct glh_cfi_input data)
{
    for (unsigned letter; (letter = glh_cfi_unsigned(&letters, 1));) {
        if (letter == 'R')
            machine->pointer_encoding = glh_cfi_unsigned(&data, 1);
        else if (letter == 'P')
            glh_cfi_pointer(&data, glh_cfi_unsigned(&data, 1));
        else if (letter == 'L')
            glh_cfi_take(&data, 1);
    }
}

static bool run_cie(struct machine *machine, struct glh_cfi_input in)
{
    if (glh_cfi_unsigned(&in, 4) != 0)
        return false;
    unsigned version = glh_cfi_unsigned(&in, 1);
    struct glh_cfi_input letters = in;
    machine->has_augmentation = glh_cfi_unsigned(&letters, 1) == 'z';
    while (glh_cfi_unsigned(&in, 1))
        continue;
    machine->code_factor = glh_cfi_uleb(&in);
    machine->data_factor = glh_cfi_sleb(&in);
    machine->return_column = version == 1 ? glh_cfi_unsigned(&in, 1) : glh_cfi_uleb(&in);
    if (machine->has_augmentation)
        read_augmentation(machine, letters, glh_cfi_block(&in));
    machine->row = (struct row){unknown, {UNCHANGED}, {UNCHANGED}};
    bool is_sound = run(machine, in);
    machine->initial = machine->row;
    return is_sound;
}

static bool run_fde(struct machine *machine, struct glh_cfi_input in)
{
    uintptr_t cie = in.at;
    cie -= glh_cfi_unsigned(&in, 4);
    if (!run_cie(machine, entry_at(machine->module, cie)))
        return false;
    machine->location = glh_cfi_pointer(&in, machine->pointer_encoding);
    uintptr_t bytes = glh_cfi_pointer(&in, machine->pointer_encoding & 0x0f);
    if (machine->has_augmentation)
        glh_cfi_block(&in);
    return machine->target - machine->location < bytes && run(machine, in);
}

/* False unless the value is of this kind, and an unchanged one is left as no address. */
static bool to_address(struct value value, unsigned kind, struct glh_frame_address *address)
{
    if (value.kind == UNCHANGED)
        return true;
    *address = (struct glh_frame_address){(int32_t)value.offset, value.base};
    return value.kind == kind && value.base && address->offset == (int64_t)value.offset;
}

bool glh_compute_rule(struct glh_rule *rule)
{
    const struct glh_loaded_module *module = rule->module;
    struct machine machine = {module, .target = rule->pc - 1};
    uintptr_t fde = module->unwind_table
                        ? glh_find_fde(module->unwind_table, module->record.end, machine.target)
                        : 0;
    if (!run_fde(&machine, entry_at(module, fde)))
        return false;
    const struct row *row = &machine.row;
    struct glh_rule found = *rule;
    found.cfa_is_stored = row->cfa.kind == STORED_AT_SUM;
    if (row->cfa.base != GLH_BASE_CFA &&
        to_address(row->cfa, found.cfa_is_stored ? STORED_AT_SUM : SUM, &found.cfa) &&
        to_address(row->return_address, STORED_AT_SUM, &found.return_address) &&
        to_address(row->fp, STORED_AT_SUM, &found.fp))
        *rule = found;
    return true;
}
