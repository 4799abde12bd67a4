#include "report/symbols/loops/strides.h"

#include <math.h>
#include <stdlib.h>

/* Answers are kept, since a value can depend on another along very many paths. */
enum question { VARIES, CLOSED_FORM, STRIDE };

static void *key_of(enum question question, const struct glh_unknown *unknown,
                    const struct glh_loop *loop)
{
    uint64_t block = loop ? loop->header->index : 0;
    /* GLib hashes the low half alone. */
    return GSIZE_TO_POINTER(block << 32 | unknown->serial << 2 | question);
}

static bool recall(const struct glh_dataflow *flow, void *key, const struct glh_sum **answer)
{
    return g_hash_table_lookup_extended(flow->memo, key, NULL, (void **)answer);
}

static const struct glh_sum *keep(struct glh_dataflow *flow, void *key,
                                  const struct glh_sum *answer)
{
    g_hash_table_insert(flow->memo, key, (void *)answer);
    return answer;
}

static bool value_varies(struct glh_dataflow *flow, const struct glh_sum *value,
                         const struct glh_loop *loop);

static bool any_varies(struct glh_dataflow *flow, const GPtrArray *values,
                       const struct glh_loop *loop)
{
    GLH_EACH_POINTER (struct glh_sum, value, values)
        if (value_varies(flow, value, loop))
            return true;
    return false;
}

static bool varies(struct glh_dataflow *flow, const struct glh_unknown *unknown,
                   const struct glh_loop *loop)
{
    if (unknown->block)
        return glh_loop_holds(loop, unknown->block);
    const struct glh_sum *answer;
    void *key = key_of(VARIES, unknown, loop);
    if (!recall(flow, key, &answer))
        answer = keep(flow, key, any_varies(flow, unknown->inputs, loop) ? unknown->value : NULL);
    return answer != NULL;
}

static bool value_varies(struct glh_dataflow *flow, const struct glh_sum *value,
                         const struct glh_loop *loop)
{
    GLH_EACH_TERM(term, value)
    if (varies(flow, term->unknown, loop))
        return true;
    return false;
}

/* What a carried value becomes in the next iteration, if that does not depend on the way round. */
static const struct glh_sum *successor_of(const struct glh_unknown *carried)
{
    const GPtrArray *inputs = carried->inputs;
    for (unsigned i = 2; i < inputs->len; i++)
        if (inputs->pdata[i] != inputs->pdata[1])
            return NULL;
    return inputs->len > 1 ? inputs->pdata[1] : NULL;
}

static const struct glh_sum *step_of(struct glh_dataflow *flow, const struct glh_unknown *unknown)
{
    if (unknown->kind != GLH_UNKNOWN_CARRIED || !successor_of(unknown))
        return NULL;
    const struct glh_sum *step =
        glh_sum_add(flow->values, successor_of(unknown), -1, unknown->value);
    return value_varies(flow, step, unknown->block->loop) ? NULL : step;
}

static const struct glh_sum *closed_form_of_carried(struct glh_dataflow *flow,
                                                    const struct glh_unknown *carried)
{
    const struct glh_sum *step = step_of(flow, carried), *next = successor_of(carried);
    const struct glh_unknown *leader = next ? glh_sum_base(next) : NULL;
    if (!step && leader && leader->block == carried->block)
        step = step_of(flow, leader); /* a copy that trails a counter */
    if (!step)
        return carried->value;
    struct glh_unknown iteration = {.kind = GLH_UNKNOWN_ITERATION, .block = carried->block};
    return glh_sum_add(flow->values, glh_closed_form(flow, carried->inputs->pdata[0]), 1,
                       glh_sum_multiply(flow->values, glh_closed_form(flow, step),
                                        glh_unknown(flow->values, iteration)->value));
}

static const struct glh_sum *closed_form_of_unknown(struct glh_dataflow *flow,
                                                    const struct glh_unknown *unknown)
{
    const struct glh_sum *answer;
    void *key = key_of(CLOSED_FORM, unknown, NULL);
    if (recall(flow, key, &answer))
        return answer;
    answer = keep(flow, key, unknown->value);
    if (unknown->kind == GLH_UNKNOWN_CARRIED)
        answer = closed_form_of_carried(flow, unknown);
    else if (unknown->kind == GLH_UNKNOWN_PRODUCT)
        answer = glh_sum_multiply(flow->values, glh_closed_form(flow, unknown->operands[0]),
                                  glh_closed_form(flow, unknown->operands[1]));
    return keep(flow, key, answer);
}

const struct glh_sum *glh_closed_form(struct glh_dataflow *flow, const struct glh_sum *value)
{
    const struct glh_sum *sum = glh_sum_constant(flow->values, value->constant);
    GLH_EACH_TERM(term, value)
    sum = glh_sum_add(flow->values, sum, term->times, closed_form_of_unknown(flow, term->unknown));
    return sum;
}

static const struct glh_sum *stride_of_product(struct glh_dataflow *flow,
                                               const struct glh_unknown *product,
                                               const struct glh_loop *loop)
{
    for (size_t i = 0; i < 2; i++) {
        const struct glh_sum *factor = product->operands[i];
        const struct glh_sum *own = glh_stride(flow, factor, loop);
        const struct glh_sum *other = glh_stride(flow, product->operands[1 - i], loop);
        if (own && other && glh_sum_is_zero(own))
            return glh_sum_multiply(flow->values, factor, other);
    }
    return NULL;
}

static const struct glh_sum *common_stride(struct glh_dataflow *flow, const GPtrArray *values,
                                           const struct glh_loop *loop)
{
    const struct glh_sum *common = NULL;
    GLH_EACH_POINTER (struct glh_sum, value, values) {
        const struct glh_sum *stride = glh_stride(flow, value, loop);
        if (!stride || (common && stride != common))
            return NULL;
        common = stride;
    }
    return common;
}

static const struct glh_sum *work_out_stride(struct glh_dataflow *flow,
                                             const struct glh_unknown *unknown,
                                             const struct glh_loop *loop)
{
    const struct glh_sum *zero = glh_sum_constant(flow->values, 0), *stride;
    if (!varies(flow, unknown, loop))
        return zero;
    switch (unknown->kind) {
    case GLH_UNKNOWN_ITERATION:
        return glh_sum_constant(flow->values, unknown->block == loop->header);
    case GLH_UNKNOWN_PRODUCT:
        return stride_of_product(flow, unknown, loop);
    case GLH_UNKNOWN_CHOICE:
        stride = common_stride(flow, unknown->inputs, loop);
        return stride == zero && common_stride(flow, unknown->conditions, loop) != zero ? NULL
                                                                                        : stride;
    case GLH_UNKNOWN_LOAD:
    case GLH_UNKNOWN_OTHER: /* It may vary only with an inner loop. */
        return common_stride(flow, unknown->inputs, loop) == zero ? zero : NULL;
    default:
        return NULL;
    }
}

const struct glh_sum *glh_stride(struct glh_dataflow *flow, const struct glh_sum *value,
                                 const struct glh_loop *loop)
{
    const struct glh_sum *sum = glh_sum_constant(flow->values, 0), *stride;
    value = glh_closed_form(flow, value);
    GLH_EACH_TERM(term, value)
    {
        void *key = key_of(STRIDE, term->unknown, loop);
        if (!recall(flow, key, &stride)) {
            keep(flow, key, NULL);
            stride = keep(flow, key, work_out_stride(flow, term->unknown, loop));
        }
        if (!stride)
            return NULL;
        sum = glh_sum_add(flow->values, sum, term->times, stride);
    }
    return sum;
}

static bool leaves(const struct glh_basic_block *block, const struct glh_loop *loop)
{
    GLH_EACH_POINTER (struct glh_basic_block, next, block->after)
        if (!glh_loop_holds(loop, next))
            return true;
    return false;
}

static uint64_t trips_until_exit(struct glh_dataflow *flow, const struct glh_basic_block *block)
{
    const struct glh_loop *loop = block->loop;
    const struct glh_sum *difference = flow->nodes[block->end - 1].condition;
    const struct glh_sum *step = difference ? glh_stride(flow, difference, loop) : NULL;
    if (!step || glh_sum_is_zero(step))
        return 0;
    struct glh_unknown iteration = {.kind = GLH_UNKNOWN_ITERATION, .block = loop->header};
    const struct glh_sum *first = glh_sum_add(
        flow->values, glh_closed_form(flow, difference), -1,
        glh_sum_multiply(flow->values, step, glh_unknown(flow->values, iteration)->value));
    double ratio;
    if (!glh_sum_ratio(first, step, &ratio) || ratio > 0 || ratio < -1e15)
        return 0;
    bool rises = (step->count ? step->terms[0].times : step->constant) > 0;
    bool passes_zero = glh_node_at(flow->graph, block->end - 1)->step->test ==
                       (rises ? GLH_ZERO_WITH_NEGATIVE : GLH_ZERO_WITH_POSITIVE);
    bool tests_last = g_ptr_array_find(block->after, loop->header, NULL);
    return (uint64_t)(passes_zero ? floor(-ratio) + 1 : ceil(-ratio)) + tests_last;
}

uint64_t glh_trip_count(struct glh_dataflow *flow, const struct glh_loop *loop)
{
    GLH_EACH_POINTER (struct glh_basic_block, block, flow->graph->blocks) {
        uint64_t iterations =
            block->loop == loop && leaves(block, loop) ? trips_until_exit(flow, block) : 0;
        if (iterations)
            return iterations;
    }
    return 0;
}

/* A search of what a value depends on within one loop. */
struct search {
    struct glh_dataflow *flow;
    const struct glh_loop *loop;
    GHashTable *seen;
    const struct glh_unknown *goal;
    int64_t least_step;
};

static bool only_steps(struct search *search, const struct glh_unknown *unknown)
{
    if (unknown->kind != GLH_UNKNOWN_CARRIED && unknown->kind != GLH_UNKNOWN_CHOICE)
        return false;
    if (!g_hash_table_add(search->seen, (void *)unknown))
        return true;
    GLH_EACH_POINTER (struct glh_sum, input, unknown->inputs) {
        if (!value_varies(search->flow, input, search->loop))
            continue;
        if (!glh_sum_base(input) || input->constant != (int32_t)input->constant ||
            !only_steps(search, glh_sum_base(input)))
            return false;
        if (input->constant && (!search->least_step || llabs(input->constant) < search->least_step))
            search->least_step = llabs(input->constant);
    }
    return true;
}

/* What a chase passes on its way from an address to the next. */
enum { A_LOAD = 1, A_BACK_EDGE = 2, A_CONDITION = 4 };

static bool leads_back(struct search *search, const struct glh_unknown *unknown, unsigned passed);

static bool value_leads_back(struct search *search, const struct glh_sum *value, unsigned passed)
{
    GLH_EACH_TERM(term, value)
    if ((passed & A_LOAD && passed & A_BACK_EDGE && term->unknown == search->goal) ||
        leads_back(search, term->unknown, passed))
        return true;
    return false;
}

static bool any_leads_back(struct search *search, const GPtrArray *values, unsigned passed)
{
    GLH_EACH_POINTER (struct glh_sum, value, values)
        if (value_leads_back(search, value, passed))
            return true;
    return false;
}

/* What an inner loop leaves behind depends on when it stops. */
static bool exit_leads_back(struct search *search, const struct glh_loop *loop, unsigned passed)
{
    if (!g_hash_table_add(search->seen, (char *)loop + passed))
        return false;
    GLH_EACH_POINTER (struct glh_basic_block, block, search->flow->graph->blocks) {
        const struct glh_sum *condition = search->flow->nodes[block->end - 1].condition;
        if (block->loop == loop && condition && leaves(block, loop) &&
            value_leads_back(search, condition, passed | A_CONDITION))
            return true;
    }
    return false;
}

static bool leads_back(struct search *search, const struct glh_unknown *unknown, unsigned passed)
{
    if (!varies(search->flow, unknown, search->loop) ||
        !g_hash_table_add(search->seen, (char *)unknown + passed))
        return false;
    /* A comparison depends on its argument; a function such as random() has none. */
    if (unknown->kind == GLH_UNKNOWN_RESULT && !(passed & A_CONDITION))
        return false;
    bool is_own = unknown->kind == GLH_UNKNOWN_CARRIED && unknown->block->loop == search->loop;
    passed |= (unknown->kind == GLH_UNKNOWN_LOAD ? A_LOAD : 0) | (is_own ? A_BACK_EDGE : 0);
    return any_leads_back(search, unknown->inputs, passed) ||
           any_leads_back(search, unknown->conditions, passed | A_CONDITION) ||
           (unknown->kind == GLH_UNKNOWN_CARRIED && !is_own &&
            exit_leads_back(search, unknown->block->loop, passed));
}

/* As in `node = successor(node)`, where the function is another binary's. */
static bool is_handed_on(const struct glh_unknown *pointer)
{
    const struct glh_sum *next =
        pointer && pointer->kind == GLH_UNKNOWN_CARRIED ? successor_of(pointer) : NULL;
    const struct glh_unknown *result = next ? glh_sum_base(next) : NULL;
    return result && result->kind == GLH_UNKNOWN_RESULT && result->operands[0] == pointer->value;
}

enum glh_stride_kind glh_irregular_stride(struct glh_dataflow *flow, const struct glh_sum *address,
                                          const struct glh_loop *loop, int64_t *least_step)
{
    bool is_uneven = true, is_chased = is_handed_on(glh_sum_base(address));
    int64_t step = 0;
    GLH_EACH_TERM(term, address)
    {
        if (glh_stride(flow, term->unknown->value, loop))
            continue;
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        struct search search = {flow, loop, seen, term->unknown};
        is_uneven &= only_steps(&search, term->unknown) && search.least_step &&
                     term->times == (int32_t)term->times;
        step = is_uneven ? search.least_step * term->times : 0;
        g_hash_table_remove_all(seen);
        is_chased |= leads_back(&search, term->unknown, 0);
    }
    *least_step = step;
    if (is_uneven)
        return GLH_MOVES_UNEVENLY;
    if (is_chased)
        return GLH_MOVES_CHASED;
    return glh_nearest_load(flow, address, loop) ? GLH_MOVES_LOADED : GLH_MOVES_COMPUTED;
}

const struct glh_unknown *glh_nearest_load(struct glh_dataflow *flow, const struct glh_sum *value,
                                           const struct glh_loop *loop)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, (void *)value);
    for (unsigned i = 0; i < queue->len; i++) {
        value = queue->pdata[i];
        GLH_EACH_TERM(term, value)
        {
            struct glh_unknown *unknown = term->unknown;
            if (unknown->kind == GLH_UNKNOWN_RESULT || !varies(flow, unknown, loop) ||
                !g_hash_table_add(seen, unknown))
                continue;
            if (unknown->kind == GLH_UNKNOWN_LOAD)
                return unknown;
            g_ptr_array_extend(queue, unknown->inputs, NULL, NULL);
        }
    }
    return NULL;
}
