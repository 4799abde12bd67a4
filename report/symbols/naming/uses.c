#include "report/symbols/naming/uses.h"

#include "report/symbols/flow/callee.h"

enum { MAX_CALLEE_DEPTH = 3, MAX_CALLEE_BYTES = 4096, MAX_SWEEPS = 4, FRESH_DEPTH = 3 };

bool glh_returns_pointer(Dwarf_Die *function)
{
    Dwarf_Die type;
    return glh_die_bare_type(function, &type) && glh_die_is_pointer(&type);
}

bool glh_uses_find(const glh_uses *uses, const struct glh_sum *value, struct glh_copy *copy)
{
    if (!value)
        return false;
    const struct glh_copy *known = NULL;
    GLH_EACH_TERM(term, value)
    {
        const struct glh_copy *own = g_hash_table_lookup(uses->copies, term->unknown);
        if (own && term->times != 1) /* a difference of two pointers is a length */
            return false;
        known = known ?: own;
    }
    if (known && copy)
        *copy = (struct glh_copy){
            value->count > 1 ? GLH_INEXACT : glh_add_offsets(known->offset, value->constant),
            known->is_merged, known->is_carried};
    return known;
}

int glh_uses_argument(const glh_uses *uses, uint32_t node, struct glh_copy *copy)
{
    for (int i = 0; i < GLH_STEP_ARGUMENTS; i++)
        if (glh_uses_find(uses, uses->function->flow->nodes[node].arguments[i], copy))
            return i;
    return -1;
}

glh_uses *glh_uses_in_callee(const glh_uses *uses, uint32_t node, size_t argument)
{
    glh_binary *binary = uses->function->binary;
    const struct glh_step *step = glh_function_step(uses->function, node);
    struct glh_function_code code;
    if (uses->depth == MAX_CALLEE_DEPTH || !glh_callee_die(binary, step) ||
        !glh_binary_function(binary, step->constant, &code) ||
        code.start != (uint64_t)step->constant || code.end - code.start > MAX_CALLEE_BYTES)
        return NULL;
    struct glh_function *callee = glh_function_at(binary, code.start);
    if (!callee || callee == uses->function)
        return NULL;
    const struct glh_sum *entry =
        glh_entry_value(callee->flow, callee->flow->graph->machine->arguments[argument]);
    return glh_uses_new(callee, glh_sum_base(entry), uses->depth + 1);
}

/* Whether a call gives back the pointer that it was passed. */
static bool comes_back(const glh_uses *uses, uint32_t node, struct glh_copy *copy)
{
    glh_binary *binary = uses->function->binary;
    const struct glh_step *step = glh_function_step(uses->function, node);
    int argument = glh_uses_argument(uses, node, copy);
    if (argument < 0)
        return false;
    if (g_strv_contains(GLH_NAMES("memset", "memcpy", "memmove", "strcpy", "strncpy", "strcat",
                                  "__memset_chk", "__memcpy_chk", "__memmove_chk", "__strcpy_chk"),
                        glh_callee_symbol(binary, step)))
        return argument == 0;
    Dwarf_Die *callee = glh_callee_die(binary, step);
    g_autoptr(glh_uses) inner =
        callee && glh_returns_pointer(callee) ? glh_uses_in_callee(uses, node, argument) : NULL;
    if (!inner || !inner->is_returned)
        return false;
    copy->offset = glh_add_offsets(copy->offset, inner->returned_offset);
    return true;
}

static size_t count_alternatives(const struct glh_unknown *unknown)
{
    if (unknown->kind == GLH_UNKNOWN_CHOICE || unknown->kind == GLH_UNKNOWN_CARRIED)
        return unknown->inputs->len;
    return glh_is_operation(unknown, GLH_OPERATION_SELECT) ? MIN(unknown->inputs->len, 2) : 0;
}

/* Whether a value is null or the result of a call, whichever way it came. */
static bool is_fresh(const struct glh_sum *value, int depth)
{
    const struct glh_unknown *base = glh_sum_base(value);
    size_t count = base && depth ? count_alternatives(base) : 0;
    for (size_t i = 0; i < count; i++)
        if (!is_fresh(base->inputs->pdata[i], depth - 1))
            return false;
    return count || !value->count || (base && base->kind == GLH_UNKNOWN_RESULT);
}

/* A way that tests for null passes the pointer on as it came, so an offset is worth more. */
static int64_t merge_offsets(int64_t a, int64_t b)
{
    return !a || a == b ? b : !b ? a : GLH_INEXACT;
}

static bool merges_copy(const glh_uses *uses, const struct glh_unknown *merge,
                        struct glh_copy *copy)
{
    bool found = false;
    *copy = (struct glh_copy){0};
    for (size_t i = 0; i < count_alternatives(merge); i++) {
        const struct glh_sum *input = merge->inputs->pdata[i];
        const struct glh_unknown *base = glh_sum_base(input);
        struct glh_copy one;
        if (base == merge && input->constant) {
            copy->offset = GLH_INEXACT;
        } else if (glh_uses_find(uses, input, &one)) {
            *copy = (struct glh_copy){
                merge_offsets(copy->offset, one.offset), copy->is_merged || one.is_merged,
                copy->is_carried || one.is_carried || merge->kind == GLH_UNKNOWN_CARRIED};
            found = true;
        } else { /* another allocation, as after a retry, is as good as this one */
            copy->is_merged |= !is_fresh(input, FRESH_DEPTH);
        }
    }
    return found;
}

static bool is_copy(const glh_uses *uses, const struct glh_unknown *unknown, bool with_calls,
                    struct glh_copy *copy)
{
    if (unknown->kind == GLH_UNKNOWN_RESULT)
        return with_calls && unknown->tag % GLH_STEP_RESULTS == 0 &&
               uses->function->flow->nodes[unknown->node].outputs[0] == unknown->value &&
               comes_back(uses, unknown->node, copy);
    if (!glh_is_operation(unknown, GLH_OPERATION_ALIGN))
        return merges_copy(uses, unknown, copy);
    if (!glh_uses_find(uses, unknown->operands[0], copy))
        return false;
    copy->offset = GLH_INEXACT;
    return true;
}

static void find_copies(glh_uses *uses)
{
    const GPtrArray *unknowns = glh_sums_unknowns(uses->function->flow->values);
    g_hash_table_insert(uses->copies, (void *)uses->pointer, g_new0(struct glh_copy, 1));
    for (size_t sweep = 0, known = 0; sweep < MAX_SWEEPS && known < g_hash_table_size(uses->copies);
         sweep++) {
        known = g_hash_table_size(uses->copies);
        for (size_t i = 0; i < unknowns->len; i++) {
            struct glh_unknown *unknown = unknowns->pdata[i];
            struct glh_copy copy;
            if (unknown->kind >= GLH_UNKNOWN_RESULT &&
                !g_hash_table_contains(uses->copies, unknown) &&
                is_copy(uses, unknown, sweep < 2, &copy))
                g_hash_table_insert(uses->copies, unknown, g_memdup2(&copy, sizeof copy));
        }
    }
}

static void note_result(glh_uses *uses, const struct glh_sum *value, size_t result)
{
    struct glh_copy copy;
    if (glh_uses_find(uses, value, &copy)) {
        uses->returned_offset = merge_offsets(uses->returned_offset, copy.offset);
        uses->returns_others |= copy.is_merged;
        uses->result = uses->is_returned ? MIN(uses->result, result) : result;
        uses->is_returned = true;
    } else if (!result) {
        uses->returns_others |= !is_fresh(value, FRESH_DEPTH);
    }
}

static void note_node(glh_uses *uses, uint32_t node, size_t results)
{
    const struct glh_node_values *values = &uses->function->flow->nodes[node];
    enum glh_step_kind kind = glh_function_step(uses->function, node)->kind;
    bool is_tail_call = kind == GLH_STEP_JUMP && values->arguments[0];
    bool is_passed = glh_uses_argument(uses, node, NULL) >= 0;
    for (size_t i = 0; (kind == GLH_STEP_RETURN || is_tail_call) && i < results; i++)
        note_result(uses, values->outputs[i], i);
    uses->is_lost |= is_tail_call && is_passed;
    uses->is_used |= is_passed || glh_uses_find(uses, values->address, NULL) ||
                     (kind < GLH_STEP_CALL && glh_uses_find(uses, values->outputs[0], NULL));
}

/* How many result registers can hold a pointer. With no DWARF the first may. */
static size_t count_results(const struct glh_function *function)
{
    Dwarf_Die type;
    if (!function->scope || !dwarf_hasattr_integrate(&function->scope->die, DW_AT_type))
        return !function->scope || !function->holders->len;
    if (!glh_die_bare_type(&function->scope->die, &type))
        return 0;
    uint64_t words = glh_die_bytes(&type) / sizeof(uint64_t);
    return words <= GLH_STEP_RESULTS ? words : 0;
}

glh_uses *glh_uses_new(struct glh_function *function, const struct glh_unknown *pointer, int depth)
{
    glh_uses *uses = g_new(glh_uses, 1);
    *uses = (glh_uses){function, pointer, g_hash_table_new_full(NULL, NULL, NULL, g_free), depth};
    find_copies(uses);
    size_t results = count_results(function);
    for (uint32_t node = 1; node < function->flow->graph->nodes->len; node++)
        if (function->flow->nodes[node].block)
            note_node(uses, node, results);
    return uses;
}

void glh_uses_free(glh_uses *uses)
{
    g_hash_table_unref(uses->copies);
    g_free(uses);
}

static void note_kept(const struct glh_unknown *rounded, const struct glh_sum *value,
                      int64_t *least)
{
    if (value && glh_sum_base(value) == rounded && value->constant >= 0)
        *least = MIN(*least, value->constant);
}

/* The least constant that is added to a rounded pointer in what is stored, passed or returned. */
static int64_t least_kept(const struct glh_function *function, const struct glh_unknown *rounded)
{
    int64_t least = INT64_MAX;
    GLH_EACH (struct glh_store, store, function->stores)
        note_kept(rounded, store->value, &least);
    GLH_EACH (struct glh_holder, holder, function->holders)
        note_kept(rounded, holder->is_address ? NULL : holder->value, &least);
    for (uint32_t node = 1; node < function->flow->graph->nodes->len; node++)
        if (glh_function_step(function, node)->kind == GLH_STEP_RETURN)
            note_kept(rounded, function->flow->nodes[node].outputs[0], &least);
    return least;
}

struct glh_rounding glh_uses_rounding(const glh_uses *uses)
{
    struct glh_copy copy;
    GLH_EACH_POINTER (const struct glh_unknown, unknown,
                      glh_sums_unknowns(uses->function->flow->values)) {
        const struct glh_sum *mask = unknown->operands[1];
        if (!glh_is_operation(unknown, GLH_OPERATION_ALIGN) || !mask || mask->count ||
            !glh_uses_find(uses, unknown->operands[0], &copy) || copy.offset == GLH_INEXACT)
            continue;
        int64_t after = least_kept(uses->function, unknown);
        if (after != INT64_MAX)
            return (struct glh_rounding){copy.offset, after, -(uint64_t)mask->constant};
    }
    return (struct glh_rounding){0};
}
