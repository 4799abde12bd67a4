/* Works out a rule for code that has no unwind table, by following the code to a return and adding
 * up what it does to the stack pointer and the frame pointer on the way. */
#include "preload/unwind/rules.h"

#include "arch/x86_64/decode.h"
#include "arch/x86_64/weak_decoder.h"
#include "preload/core/system.h"
#include "sampler/sampler.h"

enum { MOST_STEPS = 4000, MOST_BRANCHES = 256, WORD = 8, STACK_ALIGNMENT = 16 };

/* In terms of the registers at the rule's address. An address with no base is unknown. */
struct path {
    uintptr_t at;
    struct glh_frame_address sp, fp;
    struct glh_frame_address saved_fp; /* where the frame pointer was last loaded from */
    struct glh_frame_address sp_at_call;
    bool may_have_left; /* it has passed a call, which may be one that never returns */
};

struct search {
    struct path untried[MOST_BRANCHES];
    uintptr_t seen[MOST_BRANCHES];
    size_t untried_count, seen_count;
};

static struct glh_frame_address plus(struct glh_frame_address address, int64_t offset)
{
    return (struct glh_frame_address){(int32_t)(address.offset + offset), address.base};
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister reg)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == reg;
}

static bool writes(const struct glh_instruction *instruction, ZydisRegister reg)
{
    for (size_t i = 0; i < instruction->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            glh_whole_register(operand->reg.value) == reg)
            return true;
    }
    return false;
}

static struct glh_frame_address value_of(const struct path *path, ZydisRegister reg)
{
    return reg == ZYDIS_REGISTER_RSP   ? path->sp
           : reg == ZYDIS_REGISTER_RBP ? path->fp
                                       : (struct glh_frame_address){0};
}

static struct glh_frame_address address_of(const struct path *path,
                                           const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !operand->mem.index
               ? plus(value_of(path, operand->mem.base), operand->mem.disp.value)
               : (struct glh_frame_address){0};
}

/* What a move, sum or difference puts in its first operand. */
static struct glh_frame_address result_of(const struct path *path,
                                          const struct glh_instruction *instruction)
{
    const ZydisDecodedOperand *to = instruction->operands, *from = to + 1;
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_LEA)
        return address_of(path, from);
    if (mnemonic == ZYDIS_MNEMONIC_MOV && from->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return value_of(path, from->reg.value);
    if ((mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) &&
        from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return plus(value_of(path, to->reg.value),
                    mnemonic == ZYDIS_MNEMONIC_ADD ? from->imm.value.s : -from->imm.value.s);
    return (struct glh_frame_address){0};
}

static void load_fp(struct path *path, struct glh_frame_address from)
{
    path->fp = (struct glh_frame_address){0};
    path->saved_fp = from;
}

static void apply(struct path *path, const struct glh_instruction *instruction)
{
    const ZydisDecodedOperand *first = instruction->operands;
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_LEAVE)
        path->sp = path->fp;
    if (mnemonic == ZYDIS_MNEMONIC_LEAVE || mnemonic == ZYDIS_MNEMONIC_POP) {
        if (writes(instruction, ZYDIS_REGISTER_RBP))
            load_fp(path, path->sp);
        path->sp = plus(path->sp, WORD);
    } else if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
        path->sp = plus(path->sp, -WORD);
    } else if (writes(instruction, ZYDIS_REGISTER_RSP)) {
        path->sp = is_register(first, ZYDIS_REGISTER_RSP) ? result_of(path, instruction)
                                                          : (struct glh_frame_address){0};
    } else if (writes(instruction, ZYDIS_REGISTER_RBP)) {
        struct glh_frame_address result = is_register(first, ZYDIS_REGISTER_RBP)
                                              ? result_of(path, instruction)
                                              : (struct glh_frame_address){0};
        load_fp(path, mnemonic == ZYDIS_MNEMONIC_MOV ? address_of(path, first + 1)
                                                     : (struct glh_frame_address){0});
        path->fp = result;
    }
}

/* After a call that never returns comes another function. Only a prologue saves the frame pointer.
 */
static bool begins_a_function(const struct glh_instruction *instruction)
{
    return instruction->info.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
           (instruction->info.mnemonic == ZYDIS_MNEMONIC_PUSH &&
            is_register(instruction->operands, ZYDIS_REGISTER_RBP));
}

/* The ABI aligns the stack at each call, which a function that was run into by mistake is not. */
static bool is_plausible(const struct path *path)
{
    struct glh_frame_address cfa = plus(path->sp, WORD), call = path->sp_at_call;
    if (!cfa.base || cfa.offset <= 0 ||
        (!path->saved_fp.base && (path->fp.base != GLH_BASE_FP || path->fp.offset)))
        return false;
    return call.base != cfa.base ||
           (cfa.offset > call.offset && (cfa.offset - call.offset) % STACK_ALIGNMENT == 0);
}

static bool is_new_branch(struct search *search, uintptr_t address)
{
    for (size_t i = 0; i < search->seen_count; i++)
        if (search->seen[i] == address)
            return false;
    if (search->seen_count == MOST_BRANCHES)
        return false;
    search->seen[search->seen_count++] = address;
    return true;
}

/* False at a dead end. */
static bool step(struct search *search, struct path *path,
                 const struct glh_instruction *instruction)
{
    enum glh_control control = glh_control_of(instruction);
    uintptr_t target = glh_jump_target(instruction);
    path->at = instruction->end;
    if (control == GLH_GOES_ON) {
        apply(path, instruction);
        return !(path->may_have_left && begins_a_function(instruction));
    }
    if (control == GLH_CALLS) {
        path->sp_at_call = path->may_have_left ? path->sp_at_call : path->sp;
        path->may_have_left = true;
        return true;
    }
    if (!target || !is_new_branch(search, instruction->address))
        return false;
    if (control == GLH_BRANCHES) {
        search->untried[search->untried_count] = *path;
        search->untried[search->untried_count++].at = target;
    } else {
        path->at = target;
    }
    return true;
}

static bool decode(const struct glh_loaded_module *module, uintptr_t address,
                   uintptr_t *readable_page, struct glh_instruction *instruction)
{
    uintptr_t last = address + ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (!glh_module_holds(module, address))
        return false;
    if (glh_page_down(address) != *readable_page && !glh_can_read(glh_page_down(address)))
        return false;
    *readable_page = glh_page_down(address);
    if (glh_page_down(last) != *readable_page && !glh_can_read(glh_page_down(last)))
        last = glh_page_down(last);
    return glh_x86_decode((const void *)address, last - address, address, instruction);
}

/* A sample's frame has the interrupted address plus 1, which follows no call. */
static bool follows_a_call(const struct glh_loaded_module *module, uintptr_t pc,
                           uintptr_t *readable_page)
{
    struct glh_instruction call;
    for (uintptr_t length = 2; length <= 8; length++)
        if (decode(module, pc - length, readable_page, &call) && call.end == pc &&
            glh_control_of(&call) == GLH_CALLS)
            return true;
    return false;
}

static void set_rule(struct glh_rule *rule, const struct path *path)
{
    rule->cfa = plus(path->sp, WORD);
    rule->return_address = (struct glh_frame_address){-WORD, GLH_BASE_CFA};
    /* A slot below the stack pointer was written by this path itself, so the register still holds.
     */
    if (path->saved_fp.base == GLH_BASE_FP || path->saved_fp.offset >= 0)
        rule->fp = path->saved_fp;
}

void glh_infer_rule(struct glh_rule *rule)
{
    struct search search = {.untried_count = 1};
    struct glh_instruction instruction;
    uintptr_t readable_page = 0;
    if (!glh_sampling_can_decode())
        return;
    bool is_return = follows_a_call(rule->module, rule->pc, &readable_page);
    search.untried[0] = (struct path){rule->pc - !is_return,
                                      {0, GLH_BASE_SP},
                                      {0, GLH_BASE_FP},
                                      .sp_at_call = {0, is_return ? GLH_BASE_SP : GLH_BASE_NONE},
                                      .may_have_left = is_return};
    for (int steps = 0; search.untried_count;) {
        struct path path = search.untried[--search.untried_count];
        while (steps++ < MOST_STEPS &&
               decode(rule->module, path.at, &readable_page, &instruction)) {
            if (glh_control_of(&instruction) == GLH_RETURNS && is_plausible(&path)) {
                set_rule(rule, &path);
                return;
            }
            if (!step(&search, &path, &instruction))
                break;
        }
    }
}
