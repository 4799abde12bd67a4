#include "sim/model/pipeline.h"

/* Round figures for the x86-64 cores of recent years. */
enum {
    CYCLE = GLH_TICKS_PER_CYCLE,
    DISPATCH_GAP = CYCLE / 5,
    RETIRE_GAP = CYCLE / 8,
    COMMIT_GAP = CYCLE / 2,
    JUMP_BUBBLE = CYCLE / 5,
    REFILL = 15 * CYCLE, /* after a wrong guess */
    LOCK = 12 * CYCLE,
    LONG_WAIT = 24 * CYCLE,
    WORD_BYTES = 8,
};

/* A load takes a recent store's data without waiting for the line. */
static uint64_t load(const struct glh_pipeline *pipeline, const struct glh_op *op, uint64_t address,
                     uint64_t issued, uint64_t arrival)
{
    uint64_t word = address / WORD_BYTES;
    typeof(&pipeline->stored[0]) stored = &pipeline->stored[word % GLH_FORWARDED_WORDS];
    if (stored->word != word)
        return arrival;
    uint64_t hit = pipeline->delays.machine->hit;
    uint64_t forwarded = stored->ready + (op->flags & GLH_OP_ON_STACK ? CYCLE : hit);
    bool is_buffered = pipeline->committed > issued && !pipeline->delays.written;
    return glh_later(forwarded, is_buffered ? issued + hit : arrival);
}

/* A store retires without its line, unless the buffer is full of others that wait for theirs. */
static uint64_t store(struct glh_pipeline *pipeline, uint64_t address, uint64_t done,
                      uint64_t arrival)
{
    uint64_t word = address / WORD_BYTES;
    pipeline->stored[word % GLH_FORWARDED_WORDS].word = word;
    pipeline->stored[word % GLH_FORWARDED_WORDS].ready = done;
    uint64_t *entry = &pipeline->buffer[pipeline->store_count++ % GLH_BUFFERED_STORES];
    pipeline->dispatched = glh_later(pipeline->dispatched, *entry);
    done = glh_later(done, pipeline->dispatched + CYCLE);
    *entry = pipeline->committed = glh_later(glh_later(pipeline->committed + COMMIT_GAP, arrival),
                                             glh_later(done, pipeline->retired));
    return done;
}

/* Returns when the op can retire. */
static uint64_t run_access(struct glh_pipeline *pipeline, const struct glh_op *op,
                           const struct glh_timed_access *access, uint64_t operands)
{
    uint64_t *ready = pipeline->ready, cycles = op->cycles;
    uint64_t issued =
        glh_later(pipeline->dispatched, glh_later(ready[op->address[0]], ready[op->address[1]]));
    if (op->flags & GLH_OP_LOCKED) {
        issued = glh_later(issued, glh_later(pipeline->committed, pipeline->retired));
        cycles += LOCK / CYCLE;
    }
    uint64_t arrival =
        glh_delays_arrival(&pipeline->delays, access,
                           (struct glh_line_request){op->place, pipeline->dispatched, issued,
                                                     pipeline->retired, op->flags & GLH_OP_STORES});
    uint64_t loaded =
        op->flags & GLH_OP_LOADS ? load(pipeline, op, access->address, issued, arrival) : issued;
    uint64_t done = ready[op->result] = glh_later(loaded, operands) + cycles * CYCLE;
    if (op->flags & GLH_OP_LOCKED)
        pipeline->dispatched = done;
    return op->flags & GLH_OP_STORES ? store(pipeline, access->address, done, arrival) : done;
}

/* Ops that wait for a miss fill the scheduler long before the window is full, and so limit how many
 * misses overlap. */
static void schedule(struct glh_pipeline *pipeline, uint64_t started)
{
    if (started < pipeline->dispatched + LONG_WAIT)
        return;
    uint64_t *entry = &pipeline->waiting[pipeline->waiting_count++ % GLH_WAITING_OPS];
    pipeline->dispatched = glh_later(pipeline->dispatched, *entry);
    *entry = started;
}

static void move_registers(uint64_t *ready, const struct glh_code_path *path)
{
    uint64_t values[GLH_REGISTER_SLOTS];
    for (size_t i = 0; i < path->move_count; i++)
        values[i] = ready[path->moves[i].from];
    for (size_t i = 0; i < path->move_count; i++)
        ready[path->moves[i].to] = values[i];
}

struct glh_other_time glh_pipeline_run(struct glh_pipeline *pipeline,
                                       const struct glh_code_path *path,
                                       struct glh_timed_access *accesses, uint64_t wrong_guesses)
{
    struct glh_other_time other = {0, path->ops->place};
    uint64_t *ready = pipeline->ready, longest = 0;
    for (const struct glh_op *op = path->ops; op < path->ops + path->op_count; op++) {
        uint64_t *entry = &pipeline->window[pipeline->op_count++ % GLH_WINDOW_OPS];
        pipeline->dispatched = glh_later(pipeline->dispatched + DISPATCH_GAP, *entry);
        uint64_t operands = glh_later(glh_later(pipeline->dispatched, ready[op->data[0]]),
                                      glh_later(ready[op->data[1]], ready[op->data[2]]));
        bool is_access = op->flags & (GLH_OP_LOADS | GLH_OP_STORES);
        uint64_t addressed = glh_later(ready[op->address[0]], ready[op->address[1]]);
        uint64_t done = is_access ? run_access(pipeline, op, accesses, operands)
                                  : (ready[op->result] = operands + (uint64_t)op->cycles * CYCLE);
        bool only_loads = (op->flags & GLH_OP_LOADS) && !op->cycles;
        schedule(pipeline, only_loads ? addressed : done - (uint64_t)op->cycles * CYCLE);
        uint64_t stall = glh_later(done, pipeline->retired + RETIRE_GAP) - pipeline->retired;
        if (is_access)
            accesses++->stall = stall;
        if (op->flags & GLH_OP_BRANCHES) {
            if (wrong_guesses & 1)
                pipeline->dispatched = glh_later(pipeline->dispatched, done + REFILL);
            wrong_guesses >>= 1;
        }
        /* With nothing left to retire, the time is the branch's. */
        uint64_t after = glh_later(pipeline->retired + stall, pipeline->dispatched);
        uint64_t rest = after - pipeline->retired - (is_access ? stall : 0);
        other.ticks += rest;
        other.place = rest > longest ? op->place : other.place;
        longest = glh_later(longest, rest);
        *entry = pipeline->retired = after;
    }
    pipeline->dispatched += JUMP_BUBBLE;
    move_registers(ready, path);
    return other;
}
