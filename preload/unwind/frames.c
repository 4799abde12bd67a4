#include "preload/unwind/frames.h"

#include "preload/core/index.h"
#include "preload/core/output.h"
#include "preload/core/paged.h"
#include "preload/core/state.h"

enum {
    ID_BITS = GLH_INDEX_ID_BITS,
    ID_BITS_IN_KEY = GLH_INDEX_KEY_BITS - GLH_RULE_BITS,
    FILE_BYTES_A_FRAME = 80,
    MAX_FRAMES = 1 << (ID_BITS - 1), /* the runs' heads take ids too */
};

/* A compiler has 300,000 frames, and most have one caller. So the frames that a new stack adds lie
 * in a run, a cell each, and only the runs need an index. A frame's id is its cell's. */
union cell {
    struct {
        uint32_t rule : GLH_RULE_BITS, depth : 8, is_first : 1, is_last : 1;
    };
    uint32_t word;
};

/* The words before a run's first frame. */
enum head { INNER_STACK = 1, WRITTEN_IN, CONTEXTS, HEAD_CELLS = CONTEXTS };

static GLH_PAGED(union cell, cells, ID_BITS, 12);
static uint32_t frame_count, last_cell;
static struct glh_index runs[1 << (ID_BITS - ID_BITS_IN_KEY)];

static union cell *cell_at(uint32_t id)
{
    return GLH_PAGED_AT(cells, id);
}

static uint32_t first_of_run(uint32_t frame)
{
    while (!cell_at(frame)->is_first)
        frame--;
    return frame;
}

static uint32_t *head_of(uint32_t first, enum head word)
{
    return &cell_at(first - word)->word;
}

unsigned glh_stack_depth(uint32_t stack)
{
    return stack ? cell_at(stack)->depth : 0;
}

uint32_t glh_inner_stack(uint32_t stack)
{
    return cell_at(stack)->is_first ? *head_of(stack, INNER_STACK) : stack - 1;
}

const struct glh_rule *glh_outermost_rule(uint32_t stack)
{
    return glh_rule_with_id(cell_at(stack)->rule);
}

uint32_t *glh_stack_contexts(uint32_t stack)
{
    return head_of(first_of_run(stack), CONTEXTS);
}

/* What a key has no room for chooses the index. */
static struct glh_index *runs_after(uint32_t inner)
{
    return &runs[inner >> ID_BITS_IN_KEY];
}

static uint64_t key_of(uint32_t inner, uint32_t rule)
{
    return (uint64_t)inner << GLH_RULE_BITS | rule;
}

/* Takes room in the file for as many of the frames as fit, and returns how many. */
static unsigned take_frames(unsigned inner_depth, unsigned length, bool for_sample)
{
    uint32_t limit = GLH_MIN(glh_output.bytes / FILE_BYTES_A_FRAME, MAX_FRAMES);
    for (uint32_t count = GLH_LOAD(frame_count); length;) {
        if (count + length >
            (for_sample ? limit / 8 * 5 : glh_share_for_depth(limit, inner_depth + length)))
            length--;
        else if (GLH_SWAP_IF(frame_count, &count, count + length))
            break;
    }
    return length;
}

/* Returns the first frame of a new run, or 0. */
static uint32_t take_cells(unsigned length)
{
    uint32_t last = GLH_ADD(last_cell, HEAD_CELLS + length), first = last - length + 1;
    return !(last >> ID_BITS) && GLH_PAGED_MAKE(cells, first - HEAD_CELLS) &&
                   GLH_PAGED_MAKE(cells, last)
               ? first
               : 0;
}

static uint32_t add_run(uint32_t inner, const uint32_t *rules, unsigned wanted, bool for_sample)
{
    unsigned depth = glh_stack_depth(inner);
    unsigned length =
        glh_index_has_room(runs_after(inner)) ? take_frames(depth, wanted, for_sample) : 0;
    uint32_t first = length ? take_cells(length) : 0;
    if (!first || length < wanted)
        glh_count(GLH_LOST_STACKS, 1);
    if (!first)
        return inner;
    *head_of(first, INNER_STACK) = inner;
    for (unsigned i = 0; i < length; i++)
        *cell_at(first + i) = (union cell){{rules[i], depth + 1 + i, i == 0, i + 1 == length}};
    glh_index_put(runs_after(inner), key_of(inner, rules[0]), first);
    return first + length - 1;
}

uint32_t glh_stack_of(const uint32_t *rules, unsigned depth, bool for_sample)
{
    uint32_t stack = 0;
    for (unsigned i = 0; i < depth; i++) {
        bool is_in_run = stack && !cell_at(stack)->is_last && cell_at(stack + 1)->rule == rules[i];
        uint32_t outer =
            is_in_run ? stack + 1 : glh_index_find(runs_after(stack), key_of(stack, rules[i]));
        if (!outer)
            return add_run(stack, rules + i, depth - i, for_sample);
        stack = outer;
    }
    return stack;
}

/* Returns the first frame that was not written, or 0. */
static uint32_t write_run(uint32_t first)
{
    for (uint32_t id = first; id == first || !cell_at(id - 1)->is_last; id++) {
        const struct glh_rule *rule = glh_outermost_rule(id);
        struct glh_frame frame = {id, glh_inner_stack(id), rule->pc, glh_module_id(rule->module)};
        if (!glh_write(&glh_output.writer, GLH_CHUNK_FRAMES, &frame))
            return id;
    }
    GLH_STORE(*head_of(first, WRITTEN_IN), glh_process.generation);
    return 0;
}

static bool is_written(uint32_t stack)
{
    return !stack || GLH_LOAD(*head_of(first_of_run(stack), WRITTEN_IN)) == glh_process.generation;
}

uint32_t glh_stack_write(uint32_t stack)
{
    /* Innermost first, so that the file never holds a frame without those that it leads to. */
    while (!is_written(stack)) {
        uint32_t last = stack;
        while (!is_written(glh_inner_stack(first_of_run(last))))
            last = glh_inner_stack(first_of_run(last));
        uint32_t unwritten = write_run(first_of_run(last));
        if (unwritten) {
            glh_count(GLH_LOST_STACKS, 1);
            return unwritten > last ? last : glh_inner_stack(unwritten);
        }
    }
    return stack;
}
