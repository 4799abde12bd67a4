#include "report/symbols/loops/pattern.h"

#include <math.h>
#include <stdlib.h>

#include "report/symbols/loops/irregular.h"

enum {
    SHORT_LOOP_BYTES = 256, /* a loop over no more is over one element's array member */
    NEAR_BYTES = 4096,      /* constant addresses further apart are taken for different globals */
    MAX_UNROLLING = 32,
    MAX_JOINS = 10,
};

/* The access that was asked about. */
struct subject {
    struct glh_dataflow *flow;
    const struct glh_graph_node *node;
    const struct glh_basic_block *block;
    const struct glh_sum *address; /* settled */
    const struct glh_loop *loop;   /* the one that goes from element to element, or NULL */
    const struct glh_sum *element; /* the address in the first iteration of any loop within that */
    int64_t reach;                 /* how far a neighbour may lie */
};

static bool is_small(int64_t number, int64_t limit)
{
    return number > -limit && number < limit;
}

/* The first loop, from `loop` outwards, in which the address moves. */
static const struct glh_loop *moving_loop(const struct subject *subject,
                                          const struct glh_loop *loop)
{
    for (; loop; loop = loop->outer) {
        const struct glh_sum *stride = glh_stride(subject->flow, subject->address, loop);
        if (!stride || !glh_sum_is_zero(stride))
            break;
    }
    return loop;
}

static const struct glh_loop *element_loop(const struct subject *subject)
{
    const struct glh_loop *loop = moving_loop(subject, subject->block->loop);
    const struct glh_sum *stride = loop ? glh_stride(subject->flow, subject->address, loop) : NULL;
    if (!stride || stride->count || !is_small(stride->constant, SHORT_LOOP_BYTES))
        return loop;
    uint64_t iterations = glh_trip_count(subject->flow, loop);
    const struct glh_loop *outer = moving_loop(subject, loop->outer);
    return outer && iterations && iterations * llabs(stride->constant) <= SHORT_LOOP_BYTES ? outer
                                                                                           : loop;
}

/* Takes the loops within the subject's out of an address, and widens the span to cover them. */
static const struct glh_sum *flatten(const struct subject *subject, const struct glh_sum *address,
                                     struct glh_access_span *span)
{
    const struct glh_sum *rest = address;
    GLH_EACH_TERM(term, address)
    {
        const struct glh_unknown *iteration = term->unknown;
        if (iteration->kind != GLH_UNKNOWN_ITERATION || iteration->block->loop == subject->loop ||
            !glh_loop_holds(subject->loop, iteration->block))
            continue;
        uint64_t iterations = glh_trip_count(subject->flow, iteration->block->loop);
        if (iterations && iterations < NEAR_BYTES && term->times > 0 && term->times < NEAR_BYTES)
            span->bytes += (iterations - 1) * term->times;
        else
            span->is_indexed = true;
        rest = glh_sum_add(subject->flow->values, rest, -1,
                           glh_sum_multiply(subject->flow->values, iteration->value,
                                            glh_sum_constant(subject->flow->values, term->times)));
    }
    return rest;
}

static bool has_terms_of(const struct glh_sum *whole, const struct glh_sum *part)
{
    size_t found = 0;
    GLH_EACH_TERM(wanted, part)
    GLH_EACH_TERM(term, whole)
    found += term->unknown == wanted->unknown && term->times == wanted->times;
    return found == part->count;
}

/* Whether an address lies in or near the subject's element, and where. */
static bool locate(const struct subject *subject, const struct glh_sum *address,
                   struct glh_access_span *span)
{
    address = flatten(subject, glh_closed_form(subject->flow, address), span);
    span->offset = (int64_t)((uint64_t)address->constant - (uint64_t)subject->element->constant);
    span->is_indexed |= address->count > subject->element->count;
    return has_terms_of(address, subject->element) && is_small(span->offset, subject->reach);
}

/* Whether the subject is itself indexed within an element that `address` points into. */
static bool lies_within(const struct subject *subject, const struct glh_sum *address)
{
    address = glh_closed_form(subject->flow, address);
    if (address->count >= subject->element->count || !has_terms_of(subject->element, address))
        return false;
    const struct glh_sum *stride =
        subject->loop ? glh_stride(subject->flow, address, subject->loop) : NULL;
    return !stride || !glh_sum_is_zero(stride);
}

static int by_offset(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_access_span *)left)->offset,
                     ((const struct glh_access_span *)right)->offset);
}

static GArray *gather_spans(const struct subject *subject, bool *are_partial)
{
    GArray *spans = g_array_new(false, false, sizeof(struct glh_access_span));
    for (uint32_t i = 1; i < subject->flow->graph->nodes->len; i++) {
        const struct glh_node_values *seen = &subject->flow->nodes[i];
        const struct glh_step *step = glh_node_at(subject->flow->graph, i)->step;
        if (!seen->block || !glh_loop_holds(subject->loop, seen->block))
            continue;
        for (size_t j = 0; j < GLH_STEP_ARGUMENTS && seen->arguments[j]; j++) {
            struct glh_access_span span = {0};
            *are_partial |= !glh_node_at(subject->flow->graph, i)->is_recursive &&
                            locate(subject, seen->arguments[j], &span);
        }
        if (!step->memory.bytes)
            continue;
        struct glh_access_span span = {
            .bytes = step->kind == GLH_STEP_PREFETCH ? 1 : step->memory.bytes};
        if (locate(subject, seen->address, &span)) {
            g_array_append_val(spans, span);
            *are_partial |= step->memory.is_repeated;
        } else {
            *are_partial |= lies_within(subject, seen->address);
        }
    }
    g_array_sort(spans, by_offset);
    return spans;
}

static void keep_spans(const GArray *spans, struct glh_access_shape *shape)
{
    struct glh_access_span *last = NULL;
    GLH_EACH (struct glh_access_span, span, spans) {
        if (last && !last->is_indexed && !span->is_indexed &&
            span->offset <= last->offset + (int64_t)last->bytes) {
            last->bytes = MAX(last->bytes, span->offset - last->offset + span->bytes);
        } else if (shape->span_count < GLH_ACCESS_SPANS) {
            last = &shape->spans[shape->span_count++];
            *last = *span;
        } else {
            shape->spans_are_partial = true;
        }
    }
}

static bool repeats_every(const GArray *spans, int64_t period, int64_t stride)
{
    GLH_EACH (struct glh_access_span, span, spans) {
        bool has_twin = false;
        GLH_EACH (struct glh_access_span, twin, spans)
            has_twin |= (span->offset + period - twin->offset) % stride == 0;
        if (!has_twin)
            return false;
    }
    return true;
}

/* How many copies of its body an unrolled loop has, judged by the accesses that repeat. */
static int64_t unrolling(const GArray *spans, int64_t stride)
{
    for (int64_t copies = MIN(MAX_UNROLLING, spans->len); copies > 1; copies--)
        if (stride % copies == 0 && repeats_every(spans, stride / copies, stride))
            return copies;
    return 1;
}

static struct glh_access_loop read_loop(const struct subject *subject, const struct glh_loop *loop)
{
    struct glh_access_loop read = {.iterations = glh_trip_count(subject->flow, loop)};
    const struct glh_sum *stride = glh_stride(subject->flow, subject->address, loop);
    if (!stride)
        read.stride_kind =
            glh_irregular_stride(subject->flow, subject->address, loop, &read.stride);
    else if (stride->count)
        read.stride_kind = GLH_MOVES_BY_VARIABLE;
    else if (is_small(stride->constant, GLH_ACCESS_MAX_BYTES))
        read.stride = stride->constant;
    else
        read.stride_kind = GLH_MOVES_COMPUTED;
    return read;
}

static uint64_t factor_of(const struct subject *subject, const struct glh_loop *loop,
                          int64_t copies)
{
    const struct glh_sum *unit = glh_stride(subject->flow, subject->address, subject->loop);
    const struct glh_sum *stride = glh_stride(subject->flow, subject->address, loop);
    double ratio;
    if (!unit || !stride || !glh_sum_ratio(stride, unit, &ratio))
        return 0;
    ratio = fabs(ratio) * (double)copies;
    return ratio < GLH_ACCESS_MAX_BYTES && ratio == floor(ratio) ? (uint64_t)ratio : 0;
}

static void read_outer_loops(const struct subject *subject, const GArray *spans,
                             struct glh_access_shape *shape)
{
    struct glh_access_loop *first = &shape->loops[0];
    int64_t copies =
        first->stride_kind == GLH_MOVES_BY_CONSTANT ? unrolling(spans, first->stride) : 1;
    first->stride /= copies;
    first->iterations *= copies;
    for (const struct glh_loop *loop = moving_loop(subject, subject->loop->outer);
         loop && shape->loop_count < GLH_ACCESS_LOOPS; loop = moving_loop(subject, loop->outer)) {
        shape->loops[shape->loop_count] = read_loop(subject, loop);
        shape->loops[shape->loop_count++].factor = factor_of(subject, loop, copies);
    }
}

/* Whether the function calls itself with a pointer that it loaded from the subject's element. */
static bool recurses_on_member(const struct subject *subject)
{
    for (uint32_t i = 1; i < subject->flow->graph->nodes->len; i++) {
        const struct glh_node_values *call = &subject->flow->nodes[i];
        if (!glh_node_at(subject->flow->graph, i)->is_recursive)
            continue;
        for (size_t j = 0; j < GLH_STEP_ARGUMENTS && call->arguments[j]; j++) {
            const struct glh_unknown *load = glh_sum_base(call->arguments[j]);
            struct glh_access_span span = {0};
            if (load && load->kind == GLH_UNKNOWN_LOAD && locate(subject, load->operands[0], &span))
                return true;
        }
    }
    return false;
}

static bool is_prefetched(const struct subject *subject)
{
    const struct glh_loop *around = subject->loop->outer ? subject->loop->outer : subject->loop;
    for (uint32_t i = 1; i < subject->flow->graph->nodes->len; i++) {
        const struct glh_node_values *seen = &subject->flow->nodes[i];
        if (glh_node_at(subject->flow->graph, i)->step->kind == GLH_STEP_PREFETCH &&
            seen->address && glh_loop_holds(around, seen->block) &&
            !glh_stride(subject->flow, seen->address, seen->block->loop))
            return true;
    }
    return false;
}

static bool has_term(const struct glh_sum *value, const struct glh_unknown *unknown)
{
    return has_terms_of(value, unknown->value);
}

/* The branches of an unrolled loop's prologue all lead from one base, so the first will do. */
static void find_base(struct glh_dataflow *flow, const struct glh_sum *address,
                      struct glh_access_origin *origin, int joins)
{
    address = glh_closed_form(flow, address);
    bool has_base = false;
    const struct glh_sum *joined = NULL;
    GLH_EACH_TERM(term, address)
    {
        const struct glh_unknown *base = term->unknown;
        if (term->times != 1 || base->kind == GLH_UNKNOWN_ITERATION)
            continue;
        has_base = true;
        const struct glh_step *step = glh_node_at(flow->graph, base->node)->step;
        if (base->kind == GLH_UNKNOWN_RESULT)
            origin->allocation = step->address + step->length - 1;
        else if (base->kind == GLH_UNKNOWN_LOAD && base->operands[0]->count == 0)
            origin->global = base->operands[0]->constant;
        else if (base->kind == GLH_UNKNOWN_CHOICE && joins)

            joined = base->inputs->pdata[0];
    }
    if (joined && !origin->allocation && !origin->global)
        find_base(flow, joined, origin, joins - 1);
    if (!has_base)
        origin->global = address->constant;
}

static struct glh_access_origin origin_of(const struct subject *subject,
                                          const struct glh_loop *loop)
{
    const struct glh_graph *graph = subject->flow->graph;
    const struct glh_unknown *load = glh_nearest_load(subject->flow, subject->address, loop);
    const struct glh_step *step = glh_node_at(graph, load->node)->step;
    struct glh_access_origin origin = {
        .instruction = step->address,
        .is_conditional = !glh_always_comes_from(subject->address, load),
        .is_pointer = has_term(subject->address, load) && step->memory.bytes == sizeof(void *)};
    find_base(subject->flow, load->operands[0], &origin, MAX_JOINS);
    return origin;
}

static void read_irregular(const struct subject *subject, struct glh_access_shape *shape)
{
    const struct glh_loop *loop = subject->loop;
    enum glh_stride_kind stride_kind = shape->loops[0].stride_kind;
    if (stride_kind >= GLH_MOVES_COMPUTED) {
        shape->chase =
            glh_chase_kind(subject->flow, subject->address, loop, stride_kind == GLH_MOVES_CHASED);
    } else if (shape->loops[0].stride && shape->loop_count > 1 &&
               shape->loops[1].stride_kind >= GLH_MOVES_COMPUTED) {
        loop = moving_loop(subject, loop->outer);
        stride_kind = shape->loops[1].stride_kind;
        shape->start_unit = glh_start_unit(subject->flow, subject->address, loop);
    }
    if (stride_kind == GLH_MOVES_LOADED)
        shape->origin = origin_of(subject, loop);
}

static bool find_subject(struct subject *subject, uint64_t instruction)
{
    const struct glh_graph *graph = subject->flow->graph;
    for (uint32_t i = graph->innermost; i < graph->nodes->len; i++) {
        const struct glh_node_values *seen = &subject->flow->nodes[i];
        subject->node = glh_node_at(graph, i);
        if (subject->node->function_start != graph->innermost)
            break;
        if (subject->node->step->address != instruction || !seen->address)
            continue;
        subject->block = seen->block;
        subject->address = glh_closed_form(subject->flow, seen->address);
        subject->loop = element_loop(subject);
        subject->element = flatten(subject, subject->address, &(struct glh_access_span){0});
        return true;
    }
    return false;
}

bool glh_pattern_from_dataflow(struct glh_dataflow *flow, uint64_t instruction,
                               struct glh_access_shape *shape)
{
    struct subject subject = {.flow = flow, .reach = NEAR_BYTES};
    if (!find_subject(&subject, instruction))
        return false;
    *shape = (struct glh_access_shape){.loop_count = 1, .displacement = -1};
    struct glh_access_loop *first = &shape->loops[0];
    if (subject.node->step->memory.is_repeated) {
        first->stride = subject.node->step->memory.bytes;
        return shape->spans_are_partial = true;
    }
    if (subject.loop)
        *first = read_loop(&subject, subject.loop);
    if (recurses_on_member(&subject))
        *first = (struct glh_access_loop){GLH_MOVES_CHASED};
    else if (!subject.loop)
        shape->loop_count = 0;
    if (glh_sum_base(subject.element) && subject.element->constant >= 0 &&
        subject.element->constant < NEAR_BYTES)
        shape->displacement = subject.element->constant;

    shape->is_wide = subject.element != subject.address;
    subject.reach = MAX(subject.reach, llabs(first->stride));
    shape->spans_are_partial = shape->loop_count == 0;
    g_autoptr(GArray) spans = gather_spans(&subject, &shape->spans_are_partial);
    keep_spans(spans, shape);
    if (subject.loop) {
        shape->loop_start = glh_node_at(flow->graph, subject.loop->header->first)->step->address;
        read_outer_loops(&subject, spans, shape);
        shape->is_prefetched = is_prefetched(&subject);
    }
    if (subject.loop)
        read_irregular(&subject, shape);
    return true;
}
