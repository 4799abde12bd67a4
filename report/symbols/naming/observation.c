#include "report/symbols/naming/observation.h"

#include <string.h>

#include "report/symbols/binary/compatible.h"
#include "report/symbols/lang/fields.h"
#include "report/symbols/naming/typed_access.h"

enum { MOST_EXAMINED = 400, FEWEST_OF_A_TYPE = 3, A_TYPE_IS_ONE_IN = 50, TYPES_NAMED = 3 };

static void examine(glh_symbols *symbols, const struct glh_sample *sample,
                    struct glh_observations *observations)
{
    observations->examined++;
    uint64_t instruction = sample->instruction;
    glh_binary *binary = glh_symbols_locate(symbols, sample->module, &instruction);
    const struct glh_typed_access *access =
        binary ? glh_typed_access_at(binary, instruction, 0) : NULL;
    if (!access || !access->type || glh_type_is_byte(access->type))
        return;
    struct glh_observation seen = {access->type, -1, 0, sample->block_bytes};
    int64_t inside = glh_typed_access_offset(access);
    /* An index into an array member leaves the struct's start unknown. */
    struct glh_field field;
    bool is_vague = inside < 0 ||
                    (access->is_indexed &&
                     (access->type->is_open_ended ||
                      (glh_type_field(access->type, inside, &field) && strpbrk(field.name, "[("))));
    if (sample->recovery == GLH_ADDRESS_EXACT || sample->recovery == GLH_ADDRESS_RECOMPUTED) {
        seen.start = is_vague ? -1 : sample->offset - inside;
        seen.block = sample->address - sample->offset;
    }
    g_array_append_val(observations->all, seen);
}

/* A chase's loaded value may have led to another object, so it counts only if nothing else does. */
struct glh_observations glh_observe(glh_symbols *symbols, const GPtrArray *samples)
{
    struct glh_observations observations = {
        g_array_new(false, false, sizeof(struct glh_observation))};
    size_t stride = 1 + samples->len / MOST_EXAMINED;
    for (int with_chases = 0; with_chases < 2 && !observations.all->len; with_chases++)
        for (size_t i = 0; i < samples->len; i += stride) {
            const struct glh_sample *sample = samples->pdata[i];
            if ((sample->recovery == GLH_ADDRESS_CHASED) == with_chases)
                examine(symbols, sample, &observations);
        }
    return observations;
}

struct type_count {
    const struct glh_type *type;
    size_t count;
};

static bool contains(const struct glh_type *outer, const struct glh_type *inner)
{
    if (glh_type_has_at(outer, 0, inner))
        return true;
    for (size_t i = 0; i < outer->member_count; i++)
        if (contains(glh_type_element(outer->members[i].type), inner))
            return true;
    return false;
}

static int most_first(const void *left, const void *right)
{
    return GLH_ORDER(((const struct type_count *)right)->count,
                     ((const struct type_count *)left)->count);
}

/* A type that is a part of another counts as that. */
static GArray *count_types(const GArray *observations)
{
    GArray *counts = g_array_new(false, false, sizeof(struct type_count));
    GLH_EACH (struct glh_observation, seen, observations) {
        struct type_count *match = NULL;
        GLH_EACH (struct type_count, known, counts)
            if (!match && (contains(known->type, seen->type) || contains(seen->type, known->type)))
                match = known;
        if (match)
            *match = (struct type_count){seen->type->bytes > match->type->bytes ? seen->type
                                                                                : match->type,
                                         match->count + 1};
        else
            g_array_append_vals(counts, &(struct type_count){seen->type, 1}, 1);
    }
    g_array_sort(counts, most_first);
    size_t common = 0;
    GLH_EACH (struct type_count, known, counts)
        common += known->count >= MAX(FEWEST_OF_A_TYPE, observations->len / A_TYPE_IS_ONE_IN);
    return g_array_set_size(counts, common);
}

/* Blocks of one type each, or the same bytes under two types, make no pool. */
static bool share_a_block(const GArray *observations, const struct glh_type *a,
                          const struct glh_type *b)
{
    size_t apart = 0, overlapping = 0;
    GLH_EACH (struct glh_observation, one, observations)
        GLH_EACH (struct glh_observation, other, observations) {
            if (one->type != a || other->type != b || one->block != other->block ||
                one->start < 0 || other->start < 0 ||
                one->block_bytes < 4 * MAX(a->bytes, b->bytes))
                continue;
            bool overlap = one->start < other->start + (int64_t)b->bytes &&
                           other->start < one->start + (int64_t)a->bytes;
            overlapping += overlap;
            apart += !overlap;
        }
    return apart > overlapping;
}

const struct glh_type *glh_pool_type(glh_symbolizer *symbolizer, const GArray *observations,
                                     bool is_chunk, bool has_one_layout)
{
    g_autoptr(GArray) counts = count_types(observations);
    const struct type_count *types = (void *)counts->data;
    bool is_pool = is_chunk && counts->len > has_one_layout;
    for (size_t i = 1; i < counts->len; i++)
        is_pool = is_pool || share_a_block(observations, types[0].type, types[i].type);
    if (!is_pool)
        return NULL;
    g_autoptr(GString) name = g_string_new("pool of ");
    for (size_t i = 0; i < MIN(counts->len, TYPES_NAMED); i++)
        g_string_append_printf(name, "%s%s", i ? ", " : "", types[i].type->name);
    g_string_append(name, counts->len > TYPES_NAMED ? " and more" : "");
    return glh_type_intern(symbolizer, &(struct glh_type){.name = g_intern_string(name->str)});
}
