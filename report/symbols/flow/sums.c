#include "report/symbols/flow/sums.h"

struct glh_sums {
    GHashTable *values, *unknowns;
    GPtrArray *by_serial;
};

static const size_t identity_bytes = offsetof(struct glh_unknown, serial);

static size_t bytes_of(const struct glh_sum *value)
{
    return offsetof(struct glh_sum, terms) + value->count * sizeof(struct glh_term);
}

static unsigned hash_words(const void *data, size_t bytes)
{
    uint64_t hash = 0, word;
    for (size_t at = 0; at < bytes; at += sizeof word) {
        memcpy(&word, (const char *)data + at, sizeof word);
        hash = (hash ^ word ^ hash >> 32) * 0x9e3779b97f4a7c15;
    }
    return hash >> 32;
}

static unsigned hash_value(const void *value)
{
    return hash_words(value, bytes_of(value));
}

static gboolean values_are_equal(const void *left, const void *right)
{
    return bytes_of(left) == bytes_of(right) && memcmp(left, right, bytes_of(left)) == 0;
}

static unsigned hash_unknown(const void *unknown)
{
    return hash_words(unknown, identity_bytes);
}

static gboolean unknowns_are_equal(const void *left, const void *right)
{
    return memcmp(left, right, identity_bytes) == 0;
}

static void free_unknown(void *data)
{
    struct glh_unknown *unknown = data;
    g_ptr_array_unref(unknown->inputs);
    g_ptr_array_unref(unknown->conditions);
    g_free(unknown);
}

glh_sums *glh_sums_new(void)
{
    glh_sums *values = g_new(glh_sums, 1);
    values->values = g_hash_table_new_full(hash_value, values_are_equal, g_free, NULL);
    values->unknowns = g_hash_table_new_full(hash_unknown, unknowns_are_equal, free_unknown, NULL);
    values->by_serial = g_ptr_array_new();
    return values;
}

void glh_sums_free(glh_sums *values)
{
    g_hash_table_unref(values->values);
    g_hash_table_unref(values->unknowns);
    g_ptr_array_unref(values->by_serial);
    g_free(values);
}

const GPtrArray *glh_sums_unknowns(const glh_sums *values)
{
    return values->by_serial;
}

static const struct glh_sum *intern(glh_sums *values, const struct glh_sum *value)
{
    struct glh_sum *known = g_hash_table_lookup(values->values, value);
    if (!known)
        g_hash_table_add(values->values, known = g_memdup2(value, bytes_of(value)));
    return known;
}

struct glh_unknown *glh_unknown(glh_sums *values, struct glh_unknown identity)
{
    struct glh_unknown *unknown = g_hash_table_lookup(values->unknowns, &identity);
    if (unknown)
        return unknown;
    unknown = g_memdup2(&identity, sizeof identity);
    unknown->serial = g_hash_table_size(values->unknowns);
    unknown->inputs = g_ptr_array_new();
    unknown->conditions = g_ptr_array_new();
    for (size_t i = 0; i < GLH_STEP_INPUTS && identity.operands[i]; i++)
        g_ptr_array_add(unknown->inputs, (void *)identity.operands[i]);
    unknown->value = intern(values, &(struct glh_sum){.count = 1, .terms = {{unknown, 1}}});
    g_hash_table_add(values->unknowns, unknown);
    g_ptr_array_add(values->by_serial, unknown);
    return unknown;
}

const struct glh_sum *glh_sum_constant(glh_sums *values, int64_t constant)
{
    return intern(values, &(struct glh_sum){.constant = constant});
}

static int64_t wrapping(int64_t number, int64_t times, int64_t addend)
{
    return (int64_t)((uint64_t)number + (uint64_t)times * (uint64_t)addend);
}

static uint32_t serial_at(const struct glh_sum *value, size_t index)
{
    return index < value->count ? value->terms[index].unknown->serial : UINT32_MAX;
}

const struct glh_sum *glh_sum_add(glh_sums *values, const struct glh_sum *value, int64_t times,
                                  const struct glh_sum *addend)
{
    struct glh_sum sum = {.constant = wrapping(value->constant, times, addend->constant)};
    for (size_t i = 0, j = 0; i < value->count || j < addend->count;) {
        uint32_t serial = MIN(serial_at(value, i), serial_at(addend, j));
        struct glh_term term = {0};
        if (serial_at(value, i) == serial)
            term = value->terms[i++];
        if (serial_at(addend, j) == serial) {
            term.unknown = addend->terms[j].unknown;
            term.times = wrapping(term.times, times, addend->terms[j++].times);
        }
        if (term.times && sum.count == GLH_SUM_TERMS) {
            struct glh_unknown whole = {
                .kind = GLH_UNKNOWN_OTHER,
                .operands = {value, glh_sum_constant(values, times), addend}};
            return glh_unknown(values, whole)->value;
        }
        if (term.times)
            sum.terms[sum.count++] = term;
    }
    return intern(values, &sum);
}

static const struct glh_sum *product_of(glh_sums *values, const struct glh_unknown *left,
                                        const struct glh_unknown *right)
{
    if (left->serial > right->serial)
        return product_of(values, right, left);
    struct glh_unknown product = {.kind = GLH_UNKNOWN_PRODUCT,
                                  .operands = {left->value, right->value}};
    return glh_unknown(values, product)->value;
}

const struct glh_sum *glh_sum_multiply(glh_sums *values, const struct glh_sum *left,
                                       const struct glh_sum *right)
{
    const struct glh_sum *sum =
        glh_sum_add(values, glh_sum_constant(values, 0), left->constant, right);
    GLH_EACH_TERM(first, left)
    {
        sum = glh_sum_add(values, sum, wrapping(0, first->times, right->constant),
                          first->unknown->value);
        GLH_EACH_TERM(second, right)
        sum = glh_sum_add(values, sum, wrapping(0, first->times, second->times),
                          product_of(values, first->unknown, second->unknown));
    }
    return sum;
}

bool glh_sum_is_zero(const struct glh_sum *value)
{
    return value->count == 0 && value->constant == 0;
}

struct glh_unknown *glh_sum_base(const struct glh_sum *value)
{
    return value->count == 1 && value->terms[0].times == 1 ? value->terms[0].unknown : NULL;
}

bool glh_sum_ratio(const struct glh_sum *value, const struct glh_sum *unit, double *ratio)
{
    if (value->count != unit->count)
        return false;
    *ratio = unit->count ? (double)value->terms[0].times / (double)unit->terms[0].times
                         : (double)value->constant / (double)unit->constant;
    for (size_t i = 0; i < unit->count; i++)
        if (value->terms[i].unknown != unit->terms[i].unknown ||
            (double)value->terms[i].times != *ratio * (double)unit->terms[i].times)
            return false;
    return !unit->count || (double)value->constant == *ratio * (double)unit->constant;
}
