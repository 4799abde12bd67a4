/* hot-fields. What a loop uses is read from its code: the samples' shares say only which member it
 * touches first. */
#include "report/analysis/advice/finding_parts.h"

enum {
    WIDE_BYTES = 48,
    BEYOND_L2_BYTES = 4 << 20,
    CACHED_BYTES = 16 << 20, /* what a last-level cache can be hoped to keep */
};

static const double hot_loop_part = 0.15; /* of the object's cost */
static const double few_loops_part = 0.7;

static bool uses_few(const struct glh_use *use, uint64_t element_bytes)
{
    uint64_t parts = element_bytes >= 2 * use->line_bytes ? 2 : 3;
    return use->members->len && !use->members_are_partial &&
           use->used_bytes * parts <= element_bytes;
}

static bool is_array(const struct glh_use *use, uint64_t element_bytes)
{
    return use->block_bytes >= 8 * element_bytes;
}

static bool is_spread_out(const struct glh_use *use)
{
    return use->used_lines > glh_lines_in(use->used_bytes, use->line_bytes);
}

/* A walk fetches less once the struct is split. Irregular accesses fetch a line each anyway, so
 * they gain only from touching fewer lines, or from what is left fitting in the cache. */
static bool would_gain(const struct glh_use *use, uint64_t element_bytes)
{
    bool is_far = use->far_part < 0 ? use->footprint >= BEYOND_L2_BYTES : use->far_part >= 0.5;
    bool is_walk = use->pattern == GLH_PATTERN_STREAM || use->pattern == GLH_PATTERN_STRIDE;
    if (is_walk && is_array(use, element_bytes))
        return is_far && use->stride <= 2 * element_bytes;
    bool would_fit = is_array(use, element_bytes) && use->used_bytes * 4 <= element_bytes &&
                     use->footprint / element_bytes * use->used_bytes <= CACHED_BYTES;
    return use->pattern != GLH_PATTERN_UNKNOWN && is_far && glh_use_waits_for_dram(use) &&
           (would_fit || is_spread_out(use));
}

static uint64_t alignment_of(const struct glh_flat_member *member)
{
    uint64_t bits = member->offset | member->bytes | sizeof(void *);
    return bits & -bits;
}

static int most_aligned_first(const void *left, const void *right)
{
    return GLH_ORDER(alignment_of(*(struct glh_flat_member *const *)right),
                     alignment_of(*(struct glh_flat_member *const *)left));
}

static bool holds_any(const struct glh_flat_member *member, const GPtrArray *members)
{
    GLH_EACH_POINTER (struct glh_flat_member, inner, members)
        if (inner->offset - member->offset < MAX(member->bytes, 1))
            return true;
    return false;
}

/* Appends the members that a loop uses, or all for NULL, in an order that leaves no holes. */
static void add_group(GPtrArray *order, const GArray *members, const struct glh_use *use)
{
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    GLH_EACH (struct glh_flat_member, member, members)
        if ((!use || holds_any(member, use->members)) && !g_ptr_array_find(order, member, NULL))
            g_ptr_array_add(group, member);
    g_ptr_array_sort(group, most_aligned_first);
    g_ptr_array_extend(order, group, NULL, NULL);
}

static void propose_order(glh_profile *profile, struct glh_finding *finding, const GPtrArray *uses)
{
    GPtrArray *order =
        glh_profile_keep(profile, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    GLH_EACH_POINTER (struct glh_use, use, uses) {
        add_group(order, finding->object->usage->top_members, use);
        finding->hot_fields.order_helps |= is_spread_out(use);
    }
    finding->hot_fields.order = order;
    finding->hot_fields.hot_count = order->len;
    GLH_EACH_POINTER (struct glh_flat_member, member, order)
        finding->hot_fields.hot_bytes += member->bytes;
    add_group(order, finding->object->usage->top_members, NULL);
}

void glh_find_hot_fields(glh_profile *profile, struct glh_finding *finding)
{
    const glh_object *object = finding->object;
    if (!object->usage || !object->usage->members->len || object->type->bytes < WIDE_BYTES)
        return;
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    double share = 0;
    uint64_t samples = 0, bytes = object->type->bytes;
    GLH_EACH_POINTER (struct glh_use, use, object->usage->uses) {
        bool gains = uses_few(use, bytes) && would_gain(use, bytes);
        /* Filling the array once is no reason to keep it whole. */
        bool is_filling = use->read_part < 0.5 && !uses_few(use, bytes);
        if (!uses_few(use, bytes) && !is_filling &&
            use->share >= hot_loop_part * object->costs.share)
            return;
        if (gains) {
            g_ptr_array_add(uses, use);
            share += use->share;
            samples += use->samples;
        }
    }
    if (share < few_loops_part * object->costs.share || samples < GLH_FINDING_SAMPLES)
        return;
    finding->use = uses->pdata[0];
    finding->line = finding->use->line;
    finding->share = share;
    finding->hot_fields.loops = uses->len;
    finding->hot_fields.can_split = is_array(finding->use, bytes);
    propose_order(profile, finding, uses);
}
