#include "report/symbols/loops/irregular.h"

#include <stdlib.h>

struct search {
    struct glh_dataflow *flow;
    const struct glh_loop *loop;
    GHashTable *seen;
    bool halves, chooses;
    unsigned bounds; /* variables that are carried round the loop, or round the next one out */
};

static bool moves(struct glh_dataflow *flow, const struct glh_unknown *unknown,
                  const struct glh_loop *loop)
{
    const struct glh_sum *stride = glh_stride(flow, unknown->value, loop);
    return !stride || !glh_sum_is_zero(stride);
}

/* A compiler can make two loops of a binary search, each of which moves one bound. */
static void find_bounds(struct search *search, const struct glh_sum *value)
{
    const struct glh_loop *outer = search->loop->outer ?: search->loop;
    GLH_EACH_TERM(term, value)
    {
        const struct glh_unknown *unknown = term->unknown;
        if (unknown->kind == GLH_UNKNOWN_LOAD || unknown->kind == GLH_UNKNOWN_RESULT ||
            glh_stride(search->flow, unknown->value, outer) ||
            !g_hash_table_add(search->seen, (void *)unknown))
            continue;
        bool is_carried = unknown->kind == GLH_UNKNOWN_CARRIED;
        /* What an inner loop leaves behind is the result of a search, and no step of it. */
        if (is_carried && unknown->block->loop != search->loop && unknown->block->loop != outer)
            continue;
        search->bounds += is_carried;
        search->halves |= glh_is_operation(unknown, GLH_OPERATION_HALVE) &&
                          moves(search->flow, unknown, search->loop);
        GLH_EACH_POINTER (const struct glh_sum, input, unknown->inputs)
            find_bounds(search, input);
    }
}

/* Whether an unknown is what a load gave, as a link is, and no arithmetic on it. */
static bool is_link(struct search *search, const struct glh_unknown *unknown)
{
    if (!unknown || !moves(search->flow, unknown, search->loop) ||
        !g_hash_table_add(search->seen, (void *)unknown))
        return false;
    if (unknown->kind == GLH_UNKNOWN_LOAD || unknown->kind == GLH_UNKNOWN_RESULT)
        return true;
    bool is_select = glh_is_operation(unknown, GLH_OPERATION_SELECT);
    if (unknown->kind != GLH_UNKNOWN_CARRIED && unknown->kind != GLH_UNKNOWN_CHOICE && !is_select &&
        !glh_is_operation(unknown, GLH_OPERATION_ALIGN))
        return false;
    unsigned links = 0, count = is_select ? MIN(2, unknown->inputs->len) : unknown->inputs->len;
    for (unsigned i = unknown->kind == GLH_UNKNOWN_CARRIED; i < count; i++)
        links += is_link(search, glh_sum_base(unknown->inputs->pdata[i]));
    search->chooses |= links > 1;
    return links;
}

static unsigned count_exits(const struct glh_graph *graph, const struct glh_loop *loop)
{
    unsigned exits = 0;
    GLH_EACH_POINTER (const struct glh_basic_block, block, graph->blocks)
        GLH_EACH_POINTER (const struct glh_basic_block, next, block->after)
            exits += glh_loop_holds(loop, block) && !glh_loop_holds(loop, next);
    return exits;
}

/* A search leaves its nodes alone until it has found one. */
static bool writes_memory(struct glh_dataflow *flow, const struct glh_loop *loop)
{
    for (uint32_t node = 1; node < flow->graph->nodes->len; node++) {
        const struct glh_node_values *values = &flow->nodes[node];
        if (values->block && glh_loop_holds(loop, values->block) && values->address &&
            glh_node_at(flow->graph, node)->step->outputs[0].kind == GLH_OPERAND_MEMORY &&
            !glh_stride(flow, values->address, loop) && !glh_is_in_frame(flow, values->address))
            return true;
    }
    return false;
}

enum glh_chase glh_chase_kind(struct glh_dataflow *flow, const struct glh_sum *address,
                              const struct glh_loop *loop, bool is_chased)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct search search = {flow, loop, seen};
    find_bounds(&search, address);
    if (search.halves && search.bounds >= 2)
        return GLH_CHASE_BISECTION;
    g_hash_table_remove_all(seen);
    bool has_link = false;
    GLH_EACH_TERM(term, address)
    {
        has_link |= is_chased && is_link(&search, term->unknown);
    }
    if (!has_link)
        return GLH_CHASE_OTHER;
    bool may_search = search.chooses || count_exits(flow->graph, loop) > 1;
    return may_search && !writes_memory(flow, loop) ? GLH_CHASE_LOOKUP : GLH_CHASE_WALK;
}

int64_t glh_start_unit(struct glh_dataflow *flow, const struct glh_sum *address,
                       const struct glh_loop *loop)
{
    int64_t least = GLH_ACCESS_MAX_BYTES - 1;
    GLH_EACH_TERM(term, address)
    {
        if (glh_stride(flow, term->unknown->value, loop))
            continue;
        if (term->unknown->kind == GLH_UNKNOWN_PRODUCT && term->times > 0)
            return GLH_VARIABLE_UNIT;
        if (term->times > -least && term->times < least)
            least = llabs(term->times);
    }
    return least;
}

static bool comes_from(const struct glh_sum *value, const struct glh_unknown *load,
                       GHashTable *known);

static bool unknown_comes_from(const struct glh_unknown *unknown, const struct glh_unknown *load,
                               GHashTable *known)
{
    void *answer;
    if (g_hash_table_lookup_extended(known, unknown, NULL, &answer))
        return answer;
    g_hash_table_insert(known, (void *)unknown, NULL);
    bool is_select = glh_is_operation(unknown, GLH_OPERATION_SELECT);
    bool needs_all =
        is_select || unknown->kind == GLH_UNKNOWN_CHOICE || unknown->kind == GLH_UNKNOWN_CARRIED;
    unsigned found = 0, first = unknown->kind == GLH_UNKNOWN_CARRIED;
    unsigned end = is_select ? MIN(2, unknown->inputs->len) : unknown->inputs->len;
    for (unsigned i = first; i < end; i++)
        found += comes_from(unknown->inputs->pdata[i], load, known);
    bool holds = found && (!needs_all || found == end - first);
    g_hash_table_insert(known, (void *)unknown, GINT_TO_POINTER(holds));
    return holds;
}

static bool comes_from(const struct glh_sum *value, const struct glh_unknown *load,
                       GHashTable *known)
{
    GLH_EACH_TERM(term, value)
    {
        if (term->unknown == load || unknown_comes_from(term->unknown, load, known))
            return true;
    }
    return false;
}

bool glh_always_comes_from(const struct glh_sum *value, const struct glh_unknown *load)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    return comes_from(value, load, known);
}
