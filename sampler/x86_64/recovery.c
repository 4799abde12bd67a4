#include "sampler/recovery.h"

#include <sys/param.h>

#include "sampler/memory.h"
#include "sampler/path.h"
#include "sampler/sampler.h"
#include "sampler/x86_64/registers.h"
#include "sampler/x86_64/rewind.h"

struct recovered {
    enum glh_recovery recovery;
    uint64_t address;
};

static const struct recovered lost = {GLH_LOST_REGISTERS};

/* The operand of push, pop, call, ret or leave. */
static uint64_t stack_address(const struct glh_history *history, const ZydisDecodedOperand *operand)
{
    bool pushes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    ZydisRegister base = history->unfinished ? operand->mem.base : ZYDIS_REGISTER_RSP;
    uint64_t top = glh_saved_register(history->context, base);
    return pushes == history->unfinished ? top - operand->size / 8 : top;
}

static uint64_t repeats_left(const ucontext_t *context)
{
    return glh_saved_register(context, ZYDIS_REGISTER_RCX);
}

/* A string instruction that has finished has stepped past its last element. */
static uint64_t string_address(const struct glh_history *history,
                               const ZydisDecodedOperand *operand)
{
    uint64_t next = glh_saved_register(history->context, glh_whole_register(operand->mem.base));
    bool backwards = history->context->uc_mcontext.gregs[REG_EFL] & ZYDIS_CPUFLAG_DF;
    bool has_more =
        history->unfinished && (!glh_repeats(&history->steps[0]) || repeats_left(history->context));
    uint64_t bytes = has_more ? 0 : operand->size / 8;
    return backwards ? next + bytes : next - bytes;
}

/* One of the addresses of a gather or a scatter, whose opcode is odd if its indices have 8 bytes.
 */
static struct recovered vector_address(const struct glh_history *history,
                                       const ZydisDecodedOperand *operand, unsigned pick)
{
    const ZydisDecodedInstruction *info = &history->steps[history->stalled].info;
    unsigned index_bytes = info->opcode & 1 ? 8 : 4;
    unsigned elements = info->avx.vector_length / MAX(index_bytes * 8, operand->size);
    struct glh_value common = glh_rewind_address(history, operand);
    int64_t index;
    if (common.known && glh_saved_element(history->context, operand->mem.index, pick % elements,
                                          index_bytes, &index))
        return (struct recovered){GLH_ADDRESS_EXACT, common.number + index * operand->mem.scale};
    return common.base_pointer ? (struct recovered){GLH_ADDRESS_OBJECT_ONLY, common.base_pointer}
                               : lost;
}

static bool is_plain_load(const struct glh_instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    return (mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVZX ||
            mnemonic == ZYDIS_MNEMONIC_MOVSXD ||
            instruction->info.meta.category == ZYDIS_CATEGORY_CMOV) &&
           instruction->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static bool is_same_load(const struct glh_instruction *a, const struct glh_instruction *b)
{
    const ZydisDecodedOperandMem *first = &a->operands[1].mem, *second = &b->operands[1].mem;
    return is_plain_load(b) && a->operands[0].reg.value == b->operands[0].reg.value &&
           first->base == second->base && first->disp.value == second->disp.value;
}

/* Whether a load is p = p->next, in a loop too long or branchy for the history to hold. One whose
 * base was set by other code goes from one object to another, and is no pointer chase. */
static bool looks_like_chase(const struct glh_history *history, const struct glh_code_path *path)
{
    const ZydisDecodedOperand *operands = history->steps[history->stalled].operands;
    ZydisRegister base = operands[1].mem.base;
    return !path->from_caller && operands[0].reg.value == base && operands[1].mem.scale != 1 &&
           glh_last_writer(history, history->stalled, base) == history->count;
}

/* A pointer chase has lost its address but loaded the next, which is an equally unbiased sample. */
static struct glh_value next_address(struct glh_history history, const struct glh_code_path *path,
                                     const ZydisDecodedOperand *operand)
{
    const struct glh_instruction *load = &history.steps[history.stalled];
    if (!is_plain_load(load))
        return (struct glh_value){0};
    history.replayed = history.stalled + 1;
    while (history.replayed < history.count &&
           !is_same_load(load, &history.steps[history.replayed]))
        history.replayed++;
    if (looks_like_chase(&history, path))
        history = (struct glh_history){history.context, load, .count = 1, .unfinished = true};
    return glh_rewind_address(&history, operand);
}

static struct recovered overwritten_address(const struct glh_history *history,
                                            const struct glh_code_path *path,
                                            const ZydisDecodedOperand *operand)
{
    struct glh_value address = glh_rewind_address(history, operand);
    if (address.known)
        return (struct recovered){GLH_ADDRESS_RECOMPUTED, address.number};
    struct glh_value next = next_address(*history, path, operand);
    if (next.known && next.base_pointer)
        return (struct recovered){GLH_ADDRESS_CHASED, next.number};
    return address.base_pointer ? (struct recovered){GLH_ADDRESS_OBJECT_ONLY, address.base_pointer}
                                : lost;
}

static struct recovered find_address(const struct glh_history *history,
                                     const struct glh_code_path *path,
                                     const ZydisDecodedOperand *operand, unsigned pick)
{
    const struct glh_instruction *stalled = &history->steps[history->stalled];
    if (stalled->info.meta.category == ZYDIS_CATEGORY_STRINGOP)
        return (struct recovered){GLH_ADDRESS_EXACT, string_address(history, operand)};
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
        operand->mem.segment == ZYDIS_REGISTER_SS)
        return (struct recovered){GLH_ADDRESS_EXACT, stack_address(history, operand)};
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        return vector_address(history, operand, pick);
    for (unsigned step = history->unfinished; step <= history->stalled; step++) {
        if (glh_overwrites_address(&history->steps[step], operand))
            return overwritten_address(history, path, operand);
    }
    struct glh_value address = glh_rewind_address(history, operand);
    if (address.known)
        return (struct recovered){GLH_ADDRESS_EXACT, address.number};
    return address.base_pointer ? (struct recovered){GLH_ADDRESS_OBJECT_ONLY, address.base_pointer}
                                : lost;
}

static unsigned decode_steps(const struct glh_code_path *path, struct glh_instruction *steps)
{
    unsigned count = 0;
    while (count < path->count && glh_decode(&path->code, path->steps[count], &steps[count]))
        count++;
    return count;
}

/* Intel sets the resume flag when it interrupts a rep. AMD need not, and then a rep that is under
 * way looks like one that is yet to start. It takes far longer than any one instruction before it,
 * unless that is an access and the count shows that nothing has been done. */
static bool is_repeating(const ucontext_t *interrupted, const struct glh_code_path *previous)
{
    if (!previous->may_be_running || !repeats_left(interrupted))
        return false;
    if (!previous->access)
        return true;
    struct glh_code_path path = glh_cached_path_at(glh_interrupted_at(interrupted));
    struct glh_instruction steps[GLH_PATH_STEPS];
    struct glh_history history = {interrupted, steps, decode_steps(&path, steps)};
    if (!history.count)
        return false;
    struct glh_value at_start = glh_rewind_register(&history, ZYDIS_REGISTER_RCX);
    return !at_start.known || at_start.number != repeats_left(interrupted);
}

static struct recovered decode_and_find(const ucontext_t *interrupted,
                                        const struct glh_code_path *path, bool unfinished,
                                        unsigned pick, uint8_t *access)
{
    struct glh_instruction steps[GLH_PATH_STEPS];
    struct glh_history history = {interrupted, steps, decode_steps(path, steps), path->stalled,
                                  unfinished};
    const struct glh_instruction *stalled = &steps[path->stalled];
    const ZydisDecodedOperand *operand =
        history.count > path->stalled ? glh_memory_operand(stalled, pick) : NULL;
    if (!operand) /* the code has been rewritten */
        return (struct recovered){GLH_LOST_UNDECODABLE};
    if (stalled->info.meta.category == ZYDIS_CATEGORY_STRINGOP) /* it resumes without a fault */
        *access = glh_access_of(stalled, operand);
    return find_address(&history, path, operand, pick);
}

static struct recovered effective_address(const struct glh_address_mode *mode,
                                          const ucontext_t *interrupted)
{
    return (struct recovered){GLH_ADDRESS_EXACT,
                              mode->constant + glh_saved_register(interrupted, mode->base) +
                                  glh_saved_register(interrupted, mode->index) * mode->scale};
}

static void recover_access(const ucontext_t *interrupted, const struct glh_code_path *path,
                           bool unfinished, unsigned pick, struct glh_raw_sample *sample)
{
    sample->access = path->access | (unfinished ? GLH_FAULTED : 0);
    sample->width = path->width;
    struct recovered found =
        path->mode.is_valid ? effective_address(&path->mode, interrupted)
                            : decode_and_find(interrupted, path, unfinished, pick, &sample->access);
    if (found.recovery != GLH_LOST_UNDECODABLE && !glh_is_user_address(found.address))
        found = lost;
    sample->recovery = found.recovery;
    sample->address = found.address;
}

uint64_t glh_interrupted_at(const ucontext_t *interrupted)
{
    return interrupted->uc_mcontext.gregs[REG_RIP];
}

/* The loader passes over a libZydis that is missing, and the program may bring another release. */
bool glh_sampling_can_decode(void)
{
    return ZydisGetVersion && ZydisGetVersion() >> 32 == ZYDIS_VERSION >> 32;
}

void glh_recover(const ucontext_t *interrupted, unsigned pick, struct glh_raw_sample *sample)
{
    uint64_t at = glh_interrupted_at(interrupted), flags = interrupted->uc_mcontext.gregs[REG_EFL];
    if (!glh_sampling_can_decode()) {
        sample->instruction = at;
        sample->recovery = GLH_LOST_UNDECODABLE;
        return;
    }
    /* The resume flag marks an instruction that restarts after a page fault. */
    bool unfinished = flags & ZYDIS_CPUFLAG_RF;
    struct glh_code_path path = unfinished ? glh_cached_path_at(at) : glh_cached_path_to(at, flags);
    if (!unfinished && is_repeating(interrupted, &path)) {
        unfinished = true;
        path = glh_cached_path_at(at);
    }
    sample->instruction = path.count ? path.steps[path.stalled] : at;
    if (path.access)
        recover_access(interrupted, &path, unfinished, pick, sample);
    else if (path.count)
        sample->recovery = GLH_NO_MEMORY_ACCESS;
    else
        sample->recovery =
            path.code.end && !unfinished ? GLH_LOST_AFTER_BRANCH : GLH_LOST_UNDECODABLE;
}

void glh_describe_access(struct glh_raw_sample *sample)
{
    if (!glh_sampling_can_decode())
        return;
    struct glh_code_path path = glh_cached_path_at(sample->instruction);
    sample->access |= path.access;
    sample->width = path.width;
}
