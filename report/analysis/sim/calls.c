/* A simulation's instructions, calls and functions. */
#include "report/analysis/sim/private.h"

static struct glh_events code_events_in(const uint64_t *cells)
{
    return (struct glh_events){.executed = cells[0],
                               .i1_misses = cells[1],
                               .i3_misses = cells[2],
                               .branches = cells[3],
                               .taken = cells[4],
                               .mispredicted = cells[5],
                               .indirect = cells[6],
                               .indirect_mispredicted = cells[7]};
}

static void add_instruction(const struct glh_sim_source *source, const uint64_t *cells)
{
    if (!glh_sim_is_in_phase(source, cells[0]))
        return;
    struct glh_events events = code_events_in(cells + GLH_INSTRUCTIONS_KEYS);
    glh_sim_add_code(source, cells + 1, &events);
    source->simulation->has_instructions = true;
}

static void add_thread(const struct glh_sim_source *source, const uint64_t *cells)
{
    if (!glh_sim_is_in_phase(source, cells[0]))
        return;
    const struct glh_group *group =
        source->naming->thread(source->naming->data, (uint32_t)cells[1]);
    struct glh_sim_thread *thread =
        GLH_SIM_ITEM(source->simulation, threads, struct glh_sim_thread, group, 0);
    struct glh_events events = code_events_in(cells + GLH_THREAD_CODE_KEYS);
    thread->group = group;
    glh_events_add(&thread->events, &events);
}

static void add_call(const struct glh_sim_source *source, const uint64_t *cells)
{
    if (!glh_sim_is_in_phase(source, *cells++))
        return;
    const struct glh_location *site = glh_sim_location_in(source, cells);
    const struct glh_location *callee = glh_sim_location_in(source, cells + 2);
    struct glh_sim_call *call =
        GLH_SIM_ITEM(source->simulation, calls, struct glh_sim_call, site, callee);
    call->site = site;
    call->callee = callee;
    call->calls += cells[4];
    struct glh_events events = code_events_in(cells + 5);
    memcpy(events.reads, cells + 13, sizeof events.reads);
    memcpy(events.writes, cells + 17, sizeof events.writes);
    events.tlb_misses = cells[21];
    glh_sim_add_cycles(source->simulation, &events);
    glh_events_add(&call->inclusive, &events);
    call->outermost_executed += cells[22];
    call->outermost_cycles += cells[23];
    source->simulation->has_calls = true;
}

static void add_operations(const struct glh_sim_source *source, const uint64_t *cells)
{
    const char *type = g_intern_string(glh_recording_string(source->recording, (uint32_t)cells[0]));
    if (!type)
        return;
    struct glh_sim_operations *sum =
        GLH_SIM_ITEM(source->simulation, operations, struct glh_sim_operations, type, 0);
    *sum = (struct glh_sim_operations){type, sum->loads + cells[1], sum->stores + cells[2],
                                       sum->arithmetic + cells[3]};
}

void glh_sim_add_calls(const struct glh_sim_source *source)
{
    glh_sim_read(source, GLH_TABLE_INSTRUCTIONS, GLH_INSTRUCTIONS_COLUMNS, add_instruction);
    glh_sim_read(source, GLH_TABLE_CALLS, GLH_CALLS_COLUMNS, add_call);
    glh_sim_read(source, GLH_TABLE_THREAD_CODE, GLH_THREAD_CODE_COLUMNS, add_thread);
    if (!source->phase)
        glh_sim_read(source, GLH_TABLE_OPERATIONS, GLH_OPERATIONS_COLUMNS, add_operations);
}

static struct glh_sim_function *function_at(glh_simulation *simulation,
                                            const struct glh_location *location)
{
    while (location->caller)
        location = location->caller;
    struct glh_sim_function *function = GLH_SIM_ITEM(simulation, functions, struct glh_sim_function,
                                                     location->function, location->module);
    function->location = function->location ? function->location : location;
    return function;
}

static int calls_by_cost(const void *left, const void *right)
{
    const struct glh_sim_call *a = *(void *const *)left, *b = *(void *const *)right;
    return glh_sim_larger_first(a->inclusive.cycles, b->inclusive.cycles);
}

static int functions_by_cost(const void *left, const void *right, void *simulation)
{
    const struct glh_sim_function *a = *(void *const *)left, *b = *(void *const *)right;
    double share_a = glh_simulation_share(simulation, a->inclusive_cycles, a->inclusive_executed);
    double share_b = glh_simulation_share(simulation, b->inclusive_cycles, b->inclusive_executed);
    return GLH_ORDER(share_b, share_a);
}

static int threads_by_instructions(const void *left, const void *right)
{
    const struct glh_sim_thread *a = *(void *const *)left, *b = *(void *const *)right;
    return glh_sim_larger_first(a->events.executed, b->events.executed);
}

static int lines_by_instructions(const void *left, const void *right)
{
    const struct glh_sim_code *a = *(void *const *)left, *b = *(void *const *)right;
    return glh_sim_larger_first(a->events.executed, b->events.executed);
}

static void join_lines(glh_simulation *simulation)
{
    GLH_EACH_POINTER (struct glh_sim_code, code, simulation->code) {
        const struct glh_location *at = code->location;
        struct glh_sim_code *line = GLH_SIM_ITEM(simulation, lines, struct glh_sim_code,
                                                 at->file ? at->file : at->function, at->line);
        line->location = line->location ? line->location : at;
        glh_events_add(&line->events, &code->events);
    }
    g_ptr_array_sort(simulation->lines, lines_by_instructions);
}

void glh_sim_finish_calls(glh_simulation *simulation)
{
    if (simulation->has_instructions)
        join_lines(simulation);
    if (!simulation->has_calls)
        return;
    GLH_EACH_POINTER (struct glh_sim_call, call, simulation->calls) {
        struct glh_sim_function *callee = function_at(simulation, call->callee);
        callee->calls += call->calls;
        /* A jump into a function's cold part enters it anew. */
        if (callee == function_at(simulation, call->site))
            continue;
        callee->inclusive_executed += call->outermost_executed;
        callee->inclusive_cycles += call->outermost_cycles;
    }
    GLH_EACH_POINTER (struct glh_sim_code, code, simulation->code)
        glh_events_add(&function_at(simulation, code->location)->own, &code->events);
    /* Nothing calls a thread's first function. */
    GLH_EACH_POINTER (struct glh_sim_function, function, simulation->functions) {
        function->inclusive_executed = MAX(function->inclusive_executed, function->own.executed);
        function->inclusive_cycles = MAX(function->inclusive_cycles, function->own.cycles);
    }
    g_ptr_array_sort(simulation->calls, calls_by_cost);
    g_ptr_array_sort_with_data(simulation->functions, functions_by_cost, simulation);
    g_ptr_array_sort(simulation->threads, threads_by_instructions);
}
