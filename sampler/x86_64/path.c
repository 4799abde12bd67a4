#include "sampler/path.h"

#include "sampler/x86_64/instruction.h"

enum {
    MOST_JUMPS = 8,
    LOOP_BYTES = 512,
    WIDEST_ACCESS = 64,
    NEARBY = 4, /* instructions */
    STATUS_FLAGS = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF |
                   ZYDIS_CPUFLAG_OF,
};

static bool is_call(const struct glh_instruction *instruction)
{
    return glh_control_of(instruction) == GLH_CALLS;
}

static bool is_jump_target(const struct glh_code *code, uint64_t address)
{
    uint64_t jump;
    return glh_jumps_to(code, address, &jump, 1);
}

/* A jump backwards may also be the way back from a block that the compiler moved out of line. Then
 * the code between leaves, by a return or a jump, before it gets there. */
static bool closes_loop(const struct glh_code *code, uint64_t head, uint64_t jump)
{
    if (jump < head || jump - head > LOOP_BYTES)
        return false;
    struct glh_instruction step;
    uint64_t at = head;
    while (at < jump && glh_decode(code, at, &step)) {
        at = glh_can_fall_through(&step) ? step.end : glh_jump_target(&step);
        if (at < step.end)
            return false;
    }
    return at == jump;
}

/* False for padding, and for code that only an indirect jump could reach. */
static bool is_directly_reached(const struct glh_code *code, uint64_t address)
{
    struct glh_instruction before;
    for (unsigned i = 0; i < NEARBY && glh_decode_before(code, address, &before); i++) {
        if (is_jump_target(code, address))
            return true;
        if (!glh_can_fall_through(&before)) /* int3 is what pads generated functions */
            return before.info.mnemonic == ZYDIS_MNEMONIC_INT3;
        address = before.address;
    }
    return true;
}

/* True if the few instructions from `start` to `end` can neither set the flags nor be jumped to. */
static bool keeps_flags(const struct glh_code *code, uint64_t start, uint64_t end)
{
    struct glh_instruction step;
    for (unsigned i = 0; i < NEARBY && start < end && glh_decode(code, start, &step); i++) {
        const ZydisAccessedFlags *flags = step.info.cpu_flags;
        if (is_call(&step) || is_jump_target(code, start) ||
            (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & STATUS_FLAGS)
            return false;
        start = step.end;
    }
    return start == end;
}

static bool fuses_with_jump(const struct glh_instruction *instruction)
{
    const ZydisDecodedOperand *memory = glh_memory_operand(instruction, 0);
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    return memory && !(memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
           (mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_TEST ||
            mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB ||
            mnemonic == ZYDIS_MNEMONIC_AND);
}

/* The instructions that may have run just before the one at `address`. */
struct predecessors {
    const struct glh_code *code;
    uint64_t address, flags;
    bool flags_matter;
    unsigned count, accesses;
    uint64_t likeliest;   /* an access, if there is one */
    bool by_plain_loop;   /* round a loop that ends in no access */
    uint64_t loop_access; /* the access that a loop ends in */
    bool jumped_over;     /* the flags show that the instructions just before were skipped */
};

/* Returns the access that `last` stands for, or 0. A comparison retires with its jump. */
static uint64_t add_predecessor(struct predecessors *predecessors,
                                const struct glh_instruction *last)
{
    struct glh_instruction before;
    uint64_t access = glh_memory_operand(last, 0) ? last->address : 0;
    if (glh_jumps_on_flags(last) && glh_decode_before(predecessors->code, last->address, &before) &&
        fuses_with_jump(&before))
        access = before.address;
    if (access || !predecessors->count)
        predecessors->likeliest = access ? access : last->address;
    predecessors->count++;
    predecessors->accesses += access != 0;
    return access;
}

/* A jump leaves the flags as it found them, so they tell whether it was taken. */
static bool can_have_gone(struct predecessors *predecessors, const struct glh_instruction *last,
                          bool taken)
{
    if (!glh_jumps_on_flags(last))
        return true;
    predecessors->flags_matter = true;
    return glh_jump_is_taken(last, predecessors->flags) == taken;
}

static void add_jump(struct predecessors *predecessors, uint64_t address)
{
    struct glh_instruction jump;
    if (!glh_decode(predecessors->code, address, &jump) ||
        !can_have_gone(predecessors, &jump, true))
        return;
    uint64_t access = add_predecessor(predecessors, &jump);
    if (closes_loop(predecessors->code, predecessors->address, address)) {
        predecessors->by_plain_loop |= !access;
        predecessors->loop_access = access ? access : predecessors->loop_access;
    } else if (glh_jumps_on_flags(&jump)) {
        predecessors->jumped_over |=
            keeps_flags(predecessors->code, jump.end, predecessors->address);
    }
}

static void add_fall_through(struct predecessors *predecessors)
{
    struct glh_instruction above;
    if (!predecessors->jumped_over &&
        glh_decode_before(predecessors->code, predecessors->address, &above) &&
        glh_can_fall_through(&above) && !is_call(&above) &&
        can_have_gone(predecessors, &above, false) &&
        (!predecessors->count || is_directly_reached(predecessors->code, above.address)))
        add_predecessor(predecessors, &above);
}

/* Of several ways, an access is by far the likeliest to have stalled. But a loop is gone round far
 * more often than it is entered, so at its head an access from outside proves nothing. */
static uint64_t find_last(struct predecessors *predecessors)
{
    uint64_t jumps[MOST_JUMPS];
    unsigned count = glh_jumps_to(predecessors->code, predecessors->address, jumps, MOST_JUMPS);
    for (unsigned i = 0; i < count; i++)
        add_jump(predecessors, jumps[i]);
    if (predecessors->loop_access && predecessors->accesses == 1)
        return predecessors->loop_access;
    add_fall_through(predecessors);
    return predecessors->accesses > !predecessors->by_plain_loop ? 0 : predecessors->likeliest;
}

/* Whether the loop's body can also jump to above its head, and so come back to it from there. */
static bool has_second_way_round(const struct glh_code *code, uint64_t head, uint64_t jump)
{
    struct glh_instruction step;
    for (uint64_t at = head; at < jump && glh_decode(code, at, &step); at = step.end) {
        uint64_t target = glh_jump_target(&step);
        if (target && target < head && closes_loop(code, target, head))
            return true;
    }
    return false;
}

/* The instruction that ran before the one at `address`, or 0 if there are several. At a loop's
 * head that is taken to be the loop's end. */
static uint64_t find_predecessor(const struct glh_code *code, uint64_t address, bool *from_caller)
{
    uint64_t jumps[2];
    unsigned count = glh_jumps_to(code, address, jumps, 2);
    struct glh_instruction above;
    bool falls = glh_decode_before(code, address, &above) && glh_can_fall_through(&above);
    if (count == 0) {
        *from_caller = falls ? is_call(&above) : code->starts_function && address == code->start;
        return falls && !*from_caller ? above.address : 0;
    }
    bool only_way = address > code->start && !(falls && is_directly_reached(code, above.address));
    bool is_loop_head =
        closes_loop(code, address, jumps[0]) && !has_second_way_round(code, address, jumps[0]);
    return count == 1 && (only_way || is_loop_head) ? jumps[0] : 0;
}

static void add_history(struct glh_code_path *path)
{
    while (path->count < GLH_PATH_STEPS) {
        uint64_t step =
            find_predecessor(&path->code, path->steps[path->count - 1], &path->from_caller);
        if (!step)
            return;
        path->steps[path->count++] = step;
        if (step == path->steps[path->stalled])
            return;
    }
}

/* An unlocked x++ is often sampled on its load, but to other threads it is a write. */
static bool is_stored_back(const struct glh_code *code, const struct glh_instruction *load,
                           const ZydisDecodedOperand *operand)
{
    struct glh_instruction step = *load;
    for (unsigned i = 0; i < NEARBY; i++) {
        if (glh_overwrites_address(&step, operand) || !glh_can_fall_through(&step) ||
            is_call(&step) || !glh_decode(code, step.end, &step))
            return false;
        if (glh_stores_to(&step, load))
            return true;
    }
    return false;
}

/* A step or a test of a loop's counter, or the jump back. */
static bool is_loop_control(const struct glh_code *code, const struct glh_instruction *step,
                            uint64_t next)
{
    if (glh_jumps_on_flags(step))
        return next != step->end && closes_loop(code, next, step->address);
    int64_t increase;
    return !glh_memory_operand(step, 0) &&
           (step->info.mnemonic == ZYDIS_MNEMONIC_CMP || glh_adds_constant(step, &increase));
}

static bool feeds(const struct glh_instruction *access, const struct glh_instruction *later)
{
    for (unsigned i = 0; i < later->info.operand_count_visible; i++) {
        if (later->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            glh_writes_register(access, later->operands[i].reg.value))
            return true;
    }
    return false;
}

static bool has_plain_operand(const struct glh_instruction *instruction)
{
    const ZydisDecodedOperand *operand = glh_memory_operand(instruction, 0);
    return operand && operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT;
}

/* A loop's counting runs far ahead of its accesses. Intel's cores often retire it in one group with
 * the access before it: a third of the samples of a chase through L1 fall there. A fence takes the
 * time of the store before it. */
static void look_past_followers(struct glh_code_path *path, uint64_t interrupted)
{
    struct glh_instruction steps[NEARBY];
    unsigned last = 0;
    if (!glh_decode(&path->code, path->steps[0], steps))
        return;
    for (uint64_t next = interrupted;; last++) {
        bool is_fence = glh_is_fence(&steps[last]);
        if (!is_fence && has_plain_operand(&steps[last]))
            break;
        if (last + 1 == NEARBY || !(is_fence || is_loop_control(&path->code, &steps[last], next)))
            return;
        next = steps[last].address;
        if (!glh_decode_before(&path->code, next, &steps[last + 1]) ||
            !glh_can_fall_through(&steps[last + 1]) || is_call(&steps[last + 1]))
            return;
    }
    for (unsigned i = 0; i < last; i++) {
        if (feeds(&steps[last], &steps[i]) || is_jump_target(&path->code, steps[i].address))
            return;
    }
    for (path->stalled = last; path->count <= last; path->count++)
        path->steps[path->count] = steps[path->count].address;
}

/* A loop with no other branch is mispredicted only as it ends. */
static bool heads_straight_loop(const struct glh_code *code, const struct glh_instruction *head)
{
    struct glh_instruction step = *head;
    while (glh_control_of(&step) == GLH_GOES_ON && step.end - head->address < LOOP_BYTES) {
        if (!glh_decode(code, step.end, &step))
            return false;
    }
    return glh_jump_target(&step) == head->address;
}

static bool follows_branch(const struct glh_code *code, const struct glh_instruction *instruction)
{
    struct glh_instruction above;
    return !heads_straight_loop(code, instruction) &&
           (!glh_decode_before(code, instruction->address, &above) ||
            glh_control_of(&above) != GLH_GOES_ON || is_jump_target(code, instruction->address));
}

/* The first instruction after a mispredicted branch takes the time of refilling the pipeline. Most
 * accesses there could also have missed, but a fixed slot of the running frame is in L1. An update
 * is left alone, since another thread may contend for it. */
static bool waits_for_branch(const struct glh_code_path *path,
                             const struct glh_instruction *instruction,
                             const ZydisDecodedOperandMem *memory)
{
    return memory->base == ZYDIS_REGISTER_RSP && !memory->index &&
           (path->access == GLH_READ || path->access == GLH_WRITE) &&
           follows_branch(&path->code, instruction);
}

static struct glh_address_mode address_mode_of(const struct glh_instruction *instruction,
                                               const ZydisDecodedOperandMem *memory)
{
    bool relative = memory->base == ZYDIS_REGISTER_RIP;
    return (struct glh_address_mode){
        .is_valid = memory->type == ZYDIS_MEMOP_TYPE_MEM && instruction->info.address_width == 64 &&
                    memory->segment != ZYDIS_REGISTER_FS && memory->segment != ZYDIS_REGISTER_GS &&
                    !glh_indexes_bits(instruction),
        .scale = memory->scale,
        .base = relative ? ZYDIS_REGISTER_NONE : memory->base,
        .index = memory->index,
        .constant = memory->disp.value + (relative ? instruction->end : 0)};
}

static void describe_stalled(struct glh_code_path *path, bool has_run)
{
    struct glh_instruction stalled;
    if (!glh_decode(&path->code, path->steps[path->stalled], &stalled)) {
        path->count = 0;
        return;
    }
    const ZydisDecodedOperand *operand = glh_memory_operand(&stalled, 0);
    if (!operand)
        return;
    path->access = glh_access_of(&stalled, operand);
    path->width = operand->size / 8 <= WIDEST_ACCESS ? operand->size / 8 : 0;
    if (!has_run && glh_repeats(&stalled))
        add_history(path);
    if (has_plain_operand(&stalled) && is_stored_back(&path->code, &stalled, operand))
        path->access |= GLH_WRITE;
    if (has_run && waits_for_branch(path, &stalled, &operand->mem))
        path->access = path->width = 0;
    if (!path->access || !has_plain_operand(&stalled))
        return;
    if (has_run && glh_overwrites_address(&stalled, operand))
        add_history(path);
    else if (path->stalled == 0)
        path->mode = address_mode_of(&stalled, &operand->mem);
}

struct glh_code_path glh_path_at(uint64_t instruction)
{
    struct glh_code_path path = {glh_code_around(instruction), .steps = {instruction}, .count = 1};
    describe_stalled(&path, false);
    return path;
}

struct glh_code_path glh_path_to(uint64_t interrupted, uint64_t flags, bool *flags_matter)
{
    struct glh_code_path path = {glh_code_around(interrupted)};
    struct predecessors predecessors = {.code = &path.code, .address = interrupted, .flags = flags};
    path.steps[0] = find_last(&predecessors);
    *flags_matter = predecessors.flags_matter;
    struct glh_instruction next;
    path.may_be_running = glh_decode(&path.code, interrupted, &next) && glh_repeats(&next);
    if (path.steps[0]) {
        path.count = 1;
        look_past_followers(&path, interrupted);
        describe_stalled(&path, true);
    }
    return path;
}
