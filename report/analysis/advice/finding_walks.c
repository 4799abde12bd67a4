/* layout-walk and conflict: loops that take long strides. */
#include <stdlib.h>

#include "report/analysis/advice/finding_parts.h"
#include "report/analysis/sim/simulation.h"

enum {
    /* Of the L1 and L2 caches of x86-64 processors, for sources that do not count misses. */
    L1_LINES = 512,
    L1_WAY_BYTES = 4096,
    L1_MOST_WAYS = 12,
    L2_LINES = 8192,
    BEYOND_L2_BYTES = 2 << 20,
    LONGEST_TILE = 128,
    CONFLICTING_BYTES = 1024, /* a stride that this divides reaches 4 of L1's 64 sets at most */
};

/* Whether the innermost loop may cover only a tile, which loops further out move on. */
static bool is_tiled(const struct glh_use *use)
{
    const struct glh_access_shape *shape = &use->shape;
    const struct glh_access_loop *column = use->column_loop;
    bool moves_on = false;
    uint64_t iterations = shape->loops[0].iterations;
    for (const struct glh_access_loop *loop = column ? column + 1 : shape->loops + 1;
         loop < shape->loops + shape->loop_count; loop++) {
        moves_on |= loop->stride_kind <= GLH_MOVES_UNEVENLY;
        iterations = iterations ?: loop->factor;
    }
    return moves_on && iterations <= LONGEST_TILE;
}

/* How many lines a walk touches before it returns to the first; 0 if that is unknown. */
static uint64_t lines_between_uses(const struct glh_use *use)
{
    const struct glh_access_loop *loops = use->shape.loops;
    const struct glh_access_loop *end = use->column_loop ?: loops + 1;
    uint64_t lines = 1, least_stride = use->stride;
    for (const struct glh_access_loop *loop = loops; loop < end; loop++) {
        lines =
            loop->iterations < GLH_ACCESS_MAX_BYTES / MAX(lines, 1) ? lines * loop->iterations : 0;
        if (loop > loops)
            least_stride = MIN(least_stride, (uint64_t)llabs(loop->stride));
    }
    if (!lines && use->shape.origin.is_pointer && use->block_bytes &&
        use->footprint / 2 >= use->block_bytes)
        return use->footprint / use->block_bytes;
    if (lines || !least_stride)
        return lines;
    return MIN(use->block_bytes, use->footprint + use->footprint / 8) / least_stride;
}

bool glh_use_crosses_rows(const struct glh_use *use)
{
    return use->shape.origin.is_pointer && use->column_loop;
}

static bool fills_its_sets(const struct glh_use *use)
{
    uint64_t power = MIN(use->stride & -use->stride, L1_WAY_BYTES);
    return power >= CONFLICTING_BYTES &&
           lines_between_uses(use) > L1_MOST_WAYS * L1_WAY_BYTES / power;
}

static bool walks_against_layout(const struct glh_use *use)
{
    bool takes_long_strides = use->pattern == GLH_PATTERN_STRIDE &&
                              use->shape.loops[0].stride_kind <= GLH_MOVES_BY_VARIABLE &&
                              (!use->stride || use->stride >= 2 * use->line_bytes);
    if (!(takes_long_strides || glh_use_crosses_rows(use)) || !use->column_loop || is_tiled(use))
        return false;
    uint64_t lines = lines_between_uses(use);
    /* A walk over a few rows at once creeps along them, and so is in order. */
    if (lines ? lines <= LONGEST_TILE : use->order != GLH_SCATTERED)
        return false;
    if (use->missed_part >= 0)
        return use->missed_part >= 0.5;
    return use->footprint >= BEYOND_L2_BYTES && (!lines || lines > L1_LINES || fills_its_sets(use));
}

void glh_find_layout_walk(glh_profile *profile, struct glh_finding *finding)
{
    glh_finding_add_uses(finding, walks_against_layout);
    if (finding->use)
        finding->lines = lines_between_uses(finding->use);
    finding->wants_simulation = !glh_source(profile->source)->has_levels;
}

/* Its lines would stay in the cache until they are used again, were they spread over the sets. */
static bool crowds_few_sets(const struct glh_use *use)
{
    bool returns = use->column_loop || use->shape.loop_count == 1;
    return use->pattern == GLH_PATTERN_STRIDE && fills_its_sets(use) && returns &&
           lines_between_uses(use) <= L2_LINES && !is_tiled(use) &&
           (use->missed_part < 0 || use->missed_part >= 0.5);
}

static bool has_even_stride(const struct glh_use *use)
{
    return use->stride && use->stride % (2 * use->line_bytes) == 0;
}

/* Returns the share that an object's conflict misses cost, at the levels where most are such. */
static double count_conflicts(const glh_profile *profile, const glh_object *object,
                              struct glh_finding *finding)
{
    const glh_simulation *simulation = profile->simulation;
    const struct glh_sim_object *explained = glh_simulation_object(simulation, object);
    double cycles = 0, most = 0;
    for (int level = GLH_SIM_L1; explained && level < GLH_SIM_DRAM; level++) {
        const struct glh_causes *causes = &explained->causes;
        uint64_t misses = causes->cold[level] + causes->capacity[level] + causes->conflict[level];
        double lost = (double)causes->conflict[level] *
                      ((double)simulation->cycles[level + 1] - (double)simulation->cycles[level]);
        if (causes->conflict[level] <= misses / 2)
            continue;
        cycles += lost;
        if (lost > most && finding) {
            most = lost;
            finding->conflict.level = level;
            finding->conflict.conflicts = causes->conflict[level];
            finding->conflict.misses = misses;
        }
    }
    return MIN(cycles / profile->total.cost, object->costs.share);
}

static const struct glh_use *evenly_strided_use(const glh_object *object)
{
    if (!object->usage)
        return NULL;
    GLH_EACH_POINTER (struct glh_use, use, object->usage->uses)
        if (has_even_stride(use))
            return use;
    return NULL;
}

static bool is_evicted_by_neighbours(const glh_profile *profile, const glh_object *object)
{
    if (!object->usage || evenly_strided_use(object))
        return false;
    const struct glh_use *use = object->usage->uses->pdata[0];
    bool is_irregular = use->pattern == GLH_PATTERN_RANDOM && !glh_use_crosses_rows(use);
    return !is_irregular && count_conflicts(profile, object, NULL) > 0;
}

/* Arrays that evict one another make one finding, which the costliest has. */
static void find_counted_conflict(const glh_profile *profile, struct glh_finding *finding)
{
    double share = count_conflicts(profile, finding->object, finding);
    finding->use = evenly_strided_use(finding->object);
    if (finding->use) {
        finding->share = share;
    } else if (is_evicted_by_neighbours(profile, finding->object)) {
        GLH_EACH_POINTER (glh_object, object, profile->objects) {
            if (!is_evicted_by_neighbours(profile, object))
                continue;
            if (object->index < finding->object->index)
                return;
            finding->share += count_conflicts(profile, object, NULL);
            finding->conflict.objects++;
        }
        finding->use = finding->object->usage->uses->pdata[0];
    }
}

void glh_find_conflict(glh_profile *profile, struct glh_finding *finding)
{
    finding->conflict.level = -1;
    finding->wants_simulation = !profile->simulation || !profile->simulation->is_explained;
    if (finding->wants_simulation)
        glh_finding_add_uses(finding, crowds_few_sets);
    else
        find_counted_conflict(profile, finding);
    if (!finding->use)
        return;
    finding->line = finding->use->line;
    finding->conflict.padding = has_even_stride(finding->use) ? profile->line_bytes : 0;
    finding->lines = lines_between_uses(finding->use);
}
