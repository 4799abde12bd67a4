#include "sim/tool/calls.h"

#include "sim/tool/branches.h"
#include "sim/tool/modules.h"

/* Functions that jump to one another for ever, as an interpreter's do, must not fill the stack. */
enum { MAX_TAIL_CALLS = 32 };

/* In the order of GLH_CALLS_COLUMNS. */
union costs {
    struct {
        struct glh_code_counts code;
        uint64_t reads[GLH_SIM_LEVELS], writes[GLH_SIM_LEVELS], tlb_misses;
    };
    uint64_t words[sizeof(struct glh_code_counts) / 8 + 2 * GLH_SIM_LEVELS + 1];
};

struct edge {
    uint64_t calls;
    union costs inclusive;
    uint64_t outermost_executed, outermost_cycles;
};

struct code_site {
    struct glh_site_head head;
    bool is_entry; /* of a function */
    bool is_stub;  /* of the PLT, which calls pass through */
    glh_instruction_id place;
    struct glh_code_counts *row;
    uint64_t executed;
    struct glh_operations operations;
};

struct frame {
    uint64_t ends_at; /* the frame is gone once the stack pointer is here or higher */
    uint64_t cfa;     /* lower than that if the call went through our library */
    glh_instruction_id site, callee;
    uint32_t tail_calls;
    bool is_counted, is_outermost;
    uint64_t *activations; /* of the callee in this thread */
    struct edge *edge;
    union costs at_entry;
};

struct glh_call_stack {
    struct frame *frames;
    uint32_t depth, capacity;
    bool is_calling, has_returned; /* since the last instruction outside the PLT */
    glh_instruction_id last;       /* that instruction */
    union costs costs;
    const struct glh_guest_thread *thread;
    struct glh_code_counts charged; /* to the thread */
    struct glh_counts activations;
};

static struct glh_counts code_sites = GLH_COUNTS_OF(struct code_site);
static struct glh_counts edges = GLH_COUNTS_OF(struct edge);
static struct glh_counts threads = GLH_COUNTS_OF(struct glh_code_counts);
static uint64_t executed;
static void (*observer)(glh_instruction_id function);

void glh_calls_observe(void (*entered)(glh_instruction_id function))
{
    observer = entered;
}

static struct code_site *code_site_of(enum glh_site_kind kind, glh_instruction_id place,
                                      uint64_t variant)
{
    struct code_site *site = glh_counts_at(&code_sites, (struct glh_row_key){place, kind, variant});
    site->head.kind = kind;
    site->place = place;
    site->row = glh_simulator_code_row(&glh_run.simulator, place);
    return site;
}

struct glh_site_head *glh_fetch_site_of(glh_instruction_id place, uint32_t bytes,
                                        const struct glh_operations *operations)
{
    /* What is left of an instruction depends on the superblock that it was optimised in. */
    uint64_t variant = bytes;
    for (size_t i = 0; i < sizeof *operations; i++)
        variant = variant * 0x100000001b3ULL + ((const uint8_t *)operations)[i];
    struct code_site *site = code_site_of(GLH_SITE_FETCH, place, variant);
    uint64_t address = glh_instruction_address(place);
    const HChar *name;
    site->head.last_byte = (uint8_t)(bytes ? bytes - 1 : 0);
    site->is_stub = VG_(DebugInfo_sect_kind)(NULL, address) == Vg_SectPLT;
    site->is_entry = VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name);
    site->operations = *operations;
    return &site->head;
}

struct glh_site_head *glh_branch_site_of(enum glh_site_kind kind, glh_instruction_id place)
{
    return &code_site_of(kind, place, 0)->head;
}

const struct glh_operations *glh_fetch_site_operations(const struct glh_site_head *site)
{
    return &((const struct code_site *)site)->operations;
}

/* Adds what the frame has cost so far to its edge. */
static void charge_edge(const struct glh_call_stack *stack, struct frame *frame)
{
    if (!frame->edge)
        return;
    union costs spent;
    for (size_t i = 0; i < sizeof spent / sizeof *spent.words; i++) {
        spent.words[i] = stack->costs.words[i] - frame->at_entry.words[i];
        frame->edge->inclusive.words[i] += spent.words[i];
    }
    frame->at_entry = stack->costs;
    if (!frame->is_outermost)
        return;
    frame->edge->outermost_executed += spent.code.executed;
    for (size_t level = 0; level < GLH_SIM_LEVELS; level++)
        frame->edge->outermost_cycles +=
            (spent.reads[level] + spent.writes[level]) * glh_level_cycles[level];
}

static struct frame *top_of(const struct glh_call_stack *stack)
{
    return stack->depth ? &stack->frames[stack->depth - 1] : NULL;
}

static void pop(struct glh_call_stack *stack)
{
    struct frame *frame = &stack->frames[--stack->depth];
    charge_edge(stack, frame);
    if (frame->activations)
        --*frame->activations;
    stack->is_calling = false;
    stack->has_returned = true;
}

static struct frame *push(struct glh_call_stack *stack, uint64_t ends_at, bool is_counting)
{
    stack->frames =
        glh_reserve(stack->frames, &stack->capacity, stack->depth + 1, sizeof *stack->frames);
    struct frame *frame = &stack->frames[stack->depth++];
    frame->ends_at = frame->cfa = ends_at;
    frame->site = stack->last;
    frame->tail_calls = 0;
    frame->is_counted = is_counting;
    frame->activations = NULL;
    frame->edge = NULL;
    return frame;
}

struct glh_call_stack *glh_call_stack_new(const struct glh_guest_thread *thread)
{
    struct glh_call_stack *stack = VG_(calloc)(GLH_COST_CENTRE, 1, sizeof *stack);
    stack->activations.words = 1;
    stack->thread = thread;
    return stack;
}

static void charge_thread(struct glh_call_stack *stack)
{
    uint64_t *row = glh_counts_at(&threads, (struct glh_row_key){stack->thread->listed_tid});
    for (size_t i = 0; i < threads.words; i++)
        row[i] += stack->costs.words[i] - ((const uint64_t *)&stack->charged)[i];
    stack->charged = stack->costs.code;
}

void glh_call_stack_free(struct glh_call_stack *stack)
{
    charge_thread(stack);
    while (stack->depth)
        pop(stack);
    glh_counts_clear(&stack->activations);
    VG_(free)(stack->frames);
    VG_(free)(stack);
}

static void enter(struct glh_call_stack *stack, struct frame *frame, glh_instruction_id callee)
{
    frame->callee = callee;
    if (frame->is_counted)
        observer(callee);
    if (!glh_run.counts_calls)
        return;
    frame->edge = glh_counts_at(&edges, (struct glh_row_key){frame->site, callee});
    frame->edge->calls += frame->is_counted;
    frame->activations = glh_counts_at(&stack->activations, (struct glh_row_key){callee});
    frame->is_outermost = !(*frame->activations)++;
    frame->at_entry = stack->costs;
}

/* As in Callgrind, a jump to another function's start or into another module is a call. */
static bool is_tail_call(const struct glh_call_stack *stack, const struct code_site *site)
{
    if (!stack->depth || top_of(stack)->callee == site->place)
        return false;
    return site->is_entry || (!stack->has_returned && glh_instruction_module(site->place) !=
                                                          glh_instruction_module(stack->last));
}

static void make_tail_call(struct glh_call_stack *stack, glh_instruction_id callee,
                           bool is_counting)
{
    struct frame caller = *top_of(stack);
    /* The loader's resolver goes on to the function that its caller meant to call. */
    bool was_resolver = glh_module_is_loader(glh_instruction_module(caller.callee)) &&
                        !glh_module_is_loader(glh_instruction_module(callee));
    if (caller.tail_calls == MAX_TAIL_CALLS || was_resolver)
        pop(stack);
    struct frame *frame = push(stack, caller.ends_at, is_counting);
    frame->site = was_resolver ? caller.site : frame->site;
    frame->cfa = caller.cfa;
    frame->tail_calls = VG_MIN(caller.tail_calls + 1, MAX_TAIL_CALLS);
    enter(stack, frame, callee);
}

/* Going by the stack pointer covers returns, longjmp and exceptions alike. */
static void start_block(struct glh_call_stack *stack, const struct code_site *site,
                        uint64_t pointer, bool is_counting)
{
    while (stack->depth && top_of(stack)->ends_at <= pointer)
        pop(stack);
    if (site->is_stub)
        return;
    if (stack->is_calling) {
        top_of(stack)->cfa = pointer + sizeof(Addr);
        top_of(stack)->is_counted |= is_counting;
        enter(stack, top_of(stack), site->place);
    } else if (is_tail_call(stack, site)) {
        make_tail_call(stack, site->place, is_counting);
    }
    stack->is_calling = stack->has_returned = false;
}

static void fetch(struct glh_call_stack *stack, struct code_site *site, bool is_counting)
{
    uint64_t address = glh_instruction_address(site->place);
    enum glh_sim_level level =
        glh_simulator_fetch(&glh_run.simulator, address, address + site->head.last_byte);
    if (!is_counting)
        return;
    glh_count_fetch(site->row, level);
    glh_count_fetch(&stack->costs.code, level);
    site->executed++;
}

static void branch(struct glh_call_stack *stack, const struct code_site *site, uint64_t outcome,
                   bool is_counting)
{
    uint64_t address = glh_instruction_address(site->place);
    bool is_indirect = site->head.kind == GLH_SITE_INDIRECT;
    bool is_wrong =
        glh_run.predicts_branches && (is_indirect ? glh_mispredicts_target(address, outcome)
                                                  : glh_mispredicts_condition(address, outcome));
    struct glh_code_counts *rows[] = {site->row, &stack->costs.code};
    for (size_t i = 0; is_counting && i < 2; i++) {
        if (is_indirect) {
            rows[i]->indirect++;
            rows[i]->indirect_mispredicted += is_wrong;
        } else {
            rows[i]->branches++;
            rows[i]->taken += outcome;
            rows[i]->mispredicted += is_wrong;
        }
    }
}

void glh_calls_follow(const struct glh_sim_event *fetch_or_branch, bool is_counting)
{
    struct glh_call_stack *stack = glh_run.thread->calls;
    struct code_site *site = (struct code_site *)fetch_or_branch->site;
    uint64_t value = fetch_or_branch->value;
    bool is_modelled = glh_run.counts_calls && (is_counting || glh_run_is_active());
    if (site->head.kind != GLH_SITE_FETCH) {
        if (is_modelled)
            branch(stack, site, value, is_counting);
        return;
    }
    if (value)
        start_block(stack, site, value, is_counting);
    if (!site->is_stub)
        stack->last = site->place;
    executed += is_counting;
    if (is_modelled)
        fetch(stack, site, is_counting);
}

void glh_calls_step(const struct glh_sim_event *call_or_return, bool is_counting)
{
    struct glh_call_stack *stack = glh_run.thread->calls;
    stack->is_calling = ((const struct glh_site *)call_or_return->site)->frame_step > 0;
    stack->has_returned = !stack->is_calling;
    if (stack->is_calling)
        push(stack, call_or_return->value + sizeof(Addr), is_counting);
}

void glh_calls_count_access(uint8_t access, struct glh_outcome outcome)
{
    union costs *costs = &glh_run.thread->calls->costs;
    (access & GLH_READ ? costs->reads : costs->writes)[outcome.level]++;
    costs->tlb_misses += outcome.tlb_miss;
}

void glh_calls_enter_handler(ThreadId number, Int signal, Bool is_on_other_stack)
{
    (void)signal;
    struct glh_call_stack *stack = glh_run.threads[number].calls;
    if (!stack)
        return;
    push(stack, is_on_other_stack ? UINT64_MAX : VG_(get_SP)(number), glh_run_is_counting());
    stack->is_calling = true;
}

void glh_calls_leave_handler(ThreadId number, Int signal)
{
    (void)signal;
    struct glh_call_stack *stack = glh_run.threads[number].calls;
    while (stack && stack->depth && top_of(stack)->ends_at == UINT64_MAX)
        pop(stack);
}

uint64_t glh_calls_executed(void)
{
    return executed;
}

size_t glh_calls_list(glh_instruction_id *places, size_t most)
{
    const struct glh_call_stack *stack = glh_run.thread->calls;
    size_t count = 0;
    for (uint32_t depth = stack->depth; depth && count < most; depth--)
        places[count++] = stack->frames[depth - 1].site;
    return count;
}

bool glh_calls_find_frame(const struct glh_call_stack *stack, uint64_t address, uint64_t *cfa,
                          glh_instruction_id *place)
{
    uint32_t above = 0; /* the frames whose CFA is above the address */
    for (uint32_t limit = stack->depth; above < limit;) {
        uint32_t middle = (above + limit) / 2;
        if (stack->frames[middle].cfa > address)
            above = middle + 1;
        else
            limit = middle;
    }
    if (!above)
        return false;
    *cfa = stack->frames[above - 1].cfa;
    *place = above < stack->depth ? stack->frames[above].site : stack->last;
    return true;
}

static void add_edge_keys(struct glh_cells *row, struct glh_row_key key)
{
    glh_cells_add_instruction(row, key.a);
    glh_cells_add_instruction(row, key.b);
}

static void add_operations(void *totals, struct glh_row_key key, void *row)
{
    (void)key;
    struct code_site *site = row;
    for (size_t type = 0; type < GLH_IR_TYPES; type++)
        for (size_t kind = 0; kind < GLH_OPERATION_COUNT; kind++)
            ((uint64_t **)totals)[type][kind] +=
                site->executed * site->operations.counts[type][kind];
    site->executed = 0;
}

static void flush_operations(void)
{
    static const char *const names[GLH_IR_TYPES] = {"",     "I1",   "I8",   "I16", "I32", "I64",
                                                    "I128", "F16",  "F32",  "F64", "D32", "D64",
                                                    "D128", "F128", "V128", "V256"};
    struct glh_writer *writer = glh_run_writer();
    struct glh_counts table = {.words = GLH_OPERATION_COUNT};
    uint64_t *totals[GLH_IR_TYPES];
    for (size_t type = 0; type < GLH_IR_TYPES; type++)
        totals[type] = glh_counts_at(
            &table, (struct glh_row_key){writer ? glh_write_string(writer, names[type]) : 0});
    glh_counts_each(&code_sites, add_operations, totals);
    glh_rows_flush(&glh_run.simulator.sink, &GLH_FORM(OPERATIONS, glh_cells_add_first_word),
                   &table);
    glh_counts_clear(&table);
}

void glh_calls_flush(void)
{
    if (!glh_run.counts_calls)
        return;
    for (uint32_t number = 0; number < VG_N_THREADS; number++) {
        struct glh_call_stack *stack = glh_run.threads[number].calls;
        for (uint32_t i = 0; stack && i < stack->depth; i++)
            charge_edge(stack, &stack->frames[i]);
        if (stack)
            charge_thread(stack);
    }
    glh_rows_flush(&glh_run.simulator.sink, &GLH_FORM(CALLS, add_edge_keys, .has_dump = true),
                   &edges);
    glh_rows_flush(&glh_run.simulator.sink,
                   &GLH_FORM(THREAD_CODE, glh_cells_add_first_word, .has_dump = true), &threads);
    flush_operations();
}
