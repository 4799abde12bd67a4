/* The code says how an address moves where it can, and the samples say the rest. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/analysis/advice/usage_parts.h"

enum { LONGEST_DENSE_STRIDE = 4096 };

/* How many bytes of each stride an iteration touches. */
static uint64_t covered_bytes(const struct glh_use *use, uint64_t stride)
{
    if (stride > LONGEST_DENSE_STRIDE)
        return 0;
    bool is_covered[LONGEST_DENSE_STRIDE] = {0};
    uint64_t count = 0;
    for (size_t i = 0; i < use->shape.span_count; i++) {
        const struct glh_access_span *span = &use->shape.spans[i];
        uint64_t start = span->offset % (int64_t)stride + stride;
        for (uint64_t at = start; at < start + MIN(span->bytes, stride); at++) {
            count += !is_covered[at % stride];
            is_covered[at % stride] = true;
        }
    }
    return count;
}

static bool has_indexed_span(const struct glh_access_shape *shape)
{
    for (size_t i = 0; i < shape->span_count; i++)
        if (shape->spans[i].is_indexed)
            return true;
    return false;
}

static void set_stride(struct glh_use *use, const struct glh_type *type, uint64_t stride)
{
    bool is_element = use->members->len && type->bytes % stride == 0;
    uint64_t covered = covered_bytes(use, stride);
    if (is_element) { /* Evenly spaced members look like an unrolled loop. */
        covered =
            has_indexed_span(&use->shape) ? use->used_bytes : covered * (type->bytes / stride);
        stride = type->bytes;
    }
    bool is_dense =
        2 * covered >= stride || (use->shape.spans_are_partial && stride <= use->line_bytes);
    use->pattern = is_dense ? GLH_PATTERN_STREAM : GLH_PATTERN_STRIDE;
    use->stride = is_dense ? 0 : stride;
}

static void set_stride_from_samples(struct glh_use *use, const struct glh_type *type,
                                    const glh_addresses *series)
{
    const struct glh_access_loop *loops = use->shape.loops;
    uint64_t stride =
        glh_addresses_row_bytes(series, use->block_bytes) ?: glh_addresses_spacing(series);
    /* Samples gather at the start of each line, so a shorter spacing is a stream's. But it is also
     * all that moves from one column to another have in common. */
    bool has_columns = loops[0].stride_kind == GLH_MOVES_BY_VARIABLE && use->shape.loop_count > 1 &&
                       loops[1].stride && use->order != GLH_IN_ORDER;
    if (stride > use->line_bytes)
        set_stride(use, type, stride);
    else if (loops[0].stride_kind == GLH_MOVES_BY_VARIABLE && (!stride || has_columns))
        use->pattern = GLH_PATTERN_STRIDE;
    else
        use->pattern = GLH_PATTERN_STREAM;
}

static void find_column_loop(struct glh_use *use, const glh_addresses *series)
{
    const struct glh_access_shape *shape = &use->shape;
    for (size_t i = 0; i < shape->span_count; i++)
        if (shape->spans[i].bytes >= use->line_bytes / 2)
            return; /* the row of an unrolled tile */
    for (size_t i = 1; i < shape->loop_count && !use->column_loop; i++) {
        const struct glh_access_loop *loop = &shape->loops[i];
        uint64_t step = loop->stride_kind == GLH_MOVES_BY_CONSTANT ? llabs(loop->stride) : 0;
        /* Fortran passes both strides of a matrix. Only this one can reach between the other's. */
        if (loop->stride_kind == GLH_MOVES_BY_VARIABLE && shape->loop_count == 2 && use->stride)
            step = glh_addresses_grain(series);
        if (step && step < use->line_bytes) {
            use->column_loop = loop;
            use->column_step = step;
        }
    }
}

/* A compiler can make two loops of a binary search, one for each way that it goes. */
static bool is_chase(const struct glh_access_shape *shape)
{
    return shape->loops[0].stride_kind == GLH_MOVES_CHASED ||
           (shape->loops[0].stride_kind == GLH_MOVES_COMPUTED && shape->loop_count > 1 &&
            shape->loops[1].stride_kind == GLH_MOVES_CHASED);
}

static uint64_t run_bytes_of(const struct glh_use *use)
{
    const struct glh_access_shape *shape = &use->shape;
    if (shape->loops[0].iterations)
        return MIN(shape->loops[0].iterations, GLH_ACCESS_MAX_BYTES / use->line_bytes) *
               llabs(shape->loops[0].stride);
    if (shape->origin.is_pointer && use->footprint / 2 >= use->block_bytes)
        return use->block_bytes;
    return shape->start_unit > (int64_t)use->line_bytes ? shape->start_unit : 0;
}

static void find_runs(struct glh_use *use)
{
    if (!use->shape.start_unit || !glh_use_is_scattered(use) ||
        llabs(use->shape.loops[0].stride) > (int64_t)use->line_bytes)
        return;
    use->pattern = GLH_PATTERN_RUNS;
    use->stride = 0;
    use->run_bytes = run_bytes_of(use);
}

void glh_use_find_pattern(struct glh_use *use, const struct glh_type *type,
                          const glh_addresses *series)
{
    const struct glh_access_loop *loop = &use->shape.loops[0];
    if (use->shape.loop_count == 0)
        use->pattern = GLH_PATTERN_UNKNOWN;
    else if (loop->stride)
        set_stride(use, type, llabs(loop->stride));
    else if (use->shape.chase == GLH_CHASE_BISECTION)
        use->pattern = GLH_PATTERN_SEARCH;
    else if (is_chase(&use->shape))
        use->pattern = GLH_PATTERN_CHASE;
    else if (loop->stride_kind == GLH_MOVES_BY_VARIABLE || use->order == GLH_IN_ORDER)
        set_stride_from_samples(use, type, series);
    else
        use->pattern = GLH_PATTERN_RANDOM;
    find_runs(use);
    if (use->shape.start_unit && use->pattern != GLH_PATTERN_RUNS)
        use->shape.origin = (struct glh_access_origin){0}; /* the runs follow one another */
    if (use->pattern != GLH_PATTERN_RUNS)
        find_column_loop(use, series);
}

char *glh_pattern_text(const struct glh_use *use)
{
    g_autoptr(GString) stride = g_string_new(NULL);
    g_string_printf(stride, "%" PRIu64, use->stride);
    for (gssize at = (gssize)stride->len - 3; at > 0; at -= 3)
        g_string_insert_c(stride, at, ',');
    switch (use->pattern) {
    case GLH_PATTERN_STREAM:
        return g_strdup("a stream");
    case GLH_PATTERN_STRIDE:
        return use->stride ? g_strdup_printf("a stride of %s bytes", stride->str)
                           : g_strdup("a stride that is set at run time");
    case GLH_PATTERN_RANDOM:
        return g_strdup(use->order == GLH_SCATTERED
                            ? "random"
                            : "irregular (too few samples to tell the order)");
    case GLH_PATTERN_CHASE:
        return g_strdup(use->order == GLH_IN_ORDER
                            ? "a dependent chase, in the order of the addresses"
                            : "a dependent chase");
    case GLH_PATTERN_RUNS:
        return g_strdup("runs that each start at a random place");
    case GLH_PATTERN_SEARCH:
        return g_strdup("a binary search");
    default:
        return g_strdup("no loop moves its address");
    }
}
