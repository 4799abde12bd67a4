/* The order of a loop's addresses, from its samples. A thread makes a million accesses between two
 * samples, but in a regular walk the steps between samples cluster modulo the length of a pass or
 * a row. Random steps cancel out. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "report/analysis/advice/usage_parts.h"

enum {
    MOST_PLACES = 2000,
    LONGEST_GAP = 12,
    FEWEST_MOVES = 20,
    FEWEST_SPACINGS = 8,
    WINDOW = 32,
    LARGE_BLOCK_BYTES = 1 << 20
};

struct place {
    const struct glh_resolved_sample *sample;
    uint32_t ordinal;
    uint32_t gap; /* samples since its thread's previous place; 0 for the first */
    double rank;  /* of its address in its window, from 0 to 1 */
    bool starts_window;
};

struct glh_addresses {
    GArray *places; /* by thread, then by time */
};

uint32_t *glh_sample_ordinals(const glh_profile *profile)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    uint32_t *ordinals = g_new(uint32_t, profile->samples->len), *ordinal = ordinals;
    GLH_EACH (struct glh_resolved_sample, sample, profile->samples) {
        /* Linux's thread IDs have 22 bits, and recur in other processes. */
        void *key = GSIZE_TO_POINTER((uint64_t)sample->process << 22 ^ sample->thread->number);
        *ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
        g_hash_table_insert(counts, key, GUINT_TO_POINTER(*ordinal++));
    }
    return ordinals;
}

static int compare_threads(const struct place *left, const struct place *right)
{
    return GLH_ORDER(left->sample->process, right->sample->process)
               ?: GLH_ORDER(left->sample->thread->number, right->sample->thread->number);
}

static int by_time(const void *left, const void *right)
{
    return compare_threads(left, right)
               ?: GLH_ORDER(((const struct place *)left)->ordinal,
                            ((const struct place *)right)->ordinal);
}

static void rank_window(struct place *first, const struct place *end)
{
    first->starts_window = true;
    for (struct place *place = first; place < end; place++)
        for (const struct place *other = first; other < end; other++)
            place->rank +=
                (other->sample->address < place->sample->address) / (double)(end - first);
}

static bool is_resized(const struct place *from, const struct place *to)
{
    return from->sample->block_bytes != to->sample->block_bytes &&
           to->sample->block_bytes >= LARGE_BLOCK_BYTES;
}

/* Ranks close the gaps between blocks, and even out the addresses that are more popular. They are
 * taken in short windows, or random accesses to a growing table would seem to climb through it. */
static void rank_places(GArray *places)
{
    g_array_sort(places, by_time);
    struct place *all = (struct place *)places->data;
    for (size_t first = 0, end = 1; first < places->len; end++) {
        if (end < places->len && compare_threads(&all[end - 1], &all[end]) == 0)
            all[end].gap = all[end].ordinal - all[end - 1].ordinal;
        if (end == places->len || !all[end].gap || end - first == WINDOW ||
            (end - first >= WINDOW / 4 && is_resized(&all[end - 1], &all[end]))) {
            rank_window(&all[first], &all[end]);
            first = end;
        }
    }
}

glh_addresses *glh_addresses_new(const glh_profile *profile, const uint32_t *ordinals,
                                 const GPtrArray *samples)
{
    glh_addresses *series = g_new(glh_addresses, 1);
    series->places = g_array_new(false, false, sizeof(struct place));
    const struct glh_resolved_sample *all = (struct glh_resolved_sample *)profile->samples->data;
    GLH_EACH_POINTER (struct glh_resolved_sample, sample, samples) {
        struct place place = {sample, ordinals[sample - all]};
        if (sample->address && !(sample->access & GLH_FAULTED))
            g_array_append_val(series->places, place);
    }
    rank_places(series->places);
    return series;
}

void glh_addresses_free(glh_addresses *series)
{
    g_array_unref(series->places);
    g_free(series);
}

/* A stretch from the middle is as telling as all of a long series. */
static const struct place *middle_of(const glh_addresses *series, size_t *count)
{
    *count = MIN(series->places->len, MOST_PLACES);
    return *count ? &g_array_index(series->places, struct place, (series->places->len - *count) / 2)
                  : NULL;
}

static int64_t move_to(const struct place *place)
{
    const struct glh_resolved_sample *from = place[-1].sample, *to = place->sample;
    if (!from->block_bytes && !to->block_bytes)
        return (int64_t)(to->address - from->address);
    return from->offset < 0 || to->offset < 0 ? 0 : to->offset - from->offset;
}

/* How well the moves agree round a circle of so many bytes, or of ranks for 0: from 1 for equal
 * moves down to 0 for no more than chance gives. Negative with too few moves. */
static double coherence(const glh_addresses *series, uint64_t circle)
{
    double complex sums[LONGEST_GAP + 1] = {0};
    double counts[LONGEST_GAP + 1] = {0};
    size_t count;
    const struct place *places = middle_of(series, &count);
    for (size_t i = 1; i < count; i++) {
        const struct place *place = &places[i];
        if (!place->gap || place->gap > LONGEST_GAP || (!circle && place->starts_window))
            continue;
        if (!circle && place->sample->address == place[-1].sample->address)
            continue; /* standing still is no walk */
        double turns = circle ? (double)(move_to(place) % (int64_t)circle) / (double)circle
                              : place->rank - place[-1].rank;
        sums[place->gap] += cexp(2 * G_PI * I * turns);
        counts[place->gap]++;
    }
    double power = 0, groups = 0, moves = 0;
    for (size_t gap = 1; gap <= LONGEST_GAP; gap++) {
        if (counts[gap] < 2)
            continue;
        power += creal(sums[gap] * conj(sums[gap])) / counts[gap];
        moves += counts[gap];
        groups++;
    }
    if (moves - groups < FEWEST_MOVES)
        return -1;
    /* By chance each group adds 1 to the power, with a variance of 1. Many circles are tried. */
    double excess = power - groups, part = excess / (moves - groups);
    if (excess > 3 * sqrt(groups) + (circle ? 10 : 7))
        return part > 0.04 ? part : 0;
    /* Too few moves to prove this much agreement do not disprove it either. */
    return part > 0.12 && !circle ? -1 : 0;
}

enum glh_order glh_addresses_order(const glh_addresses *series)
{
    double agreement = coherence(series, 0);
    return agreement < 0 ? GLH_ORDER_UNTOLD : agreement > 0 ? GLH_IN_ORDER : GLH_SCATTERED;
}

static int compare_numbers(const void *left, const void *right)
{
    return GLH_ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

/* The range of the numbers without this part of them at each end. Sorts them. */
static uint64_t spread(GArray *numbers, double trimmed)
{
    if (numbers->len < FEWEST_SPACINGS)
        return 0;
    g_array_sort(numbers, compare_numbers);
    size_t skipped = (size_t)(trimmed * numbers->len);
    return g_array_index(numbers, uint64_t, numbers->len - 1 - skipped) -
           g_array_index(numbers, uint64_t, skipped);
}

uint64_t glh_addresses_extent(const glh_addresses *series)
{
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    size_t count;
    const struct place *middle = middle_of(series, &count);
    GLH_EACH (struct place, place, series->places)
        if (place->sample->process == middle[count / 2].sample->process)
            g_array_append_val(addresses, place->sample->address);
    return spread(addresses, 0.05) / 9 * 10;
}

/* Moves from one access to the same, since the others of its loop lie at other offsets. */
static GArray *moves_of(const glh_addresses *series)
{
    GArray *moves = g_array_new(false, false, sizeof(int64_t));
    size_t count;
    const struct place *places = middle_of(series, &count);
    for (size_t i = 1; i < count; i++) {
        int64_t move = move_to(&places[i]);
        if (places[i].gap && move &&
            places[i].sample->access_row->code == places[i - 1].sample->access_row->code)
            g_array_append_val(moves, move);
    }
    return moves;
}

static uint64_t common_divisor(uint64_t left, uint64_t right)
{
    return right ? common_divisor(right, left % right) : left;
}

uint64_t glh_addresses_spacing(const glh_addresses *series)
{
    g_autoptr(GArray) moves = moves_of(series);
    g_autoptr(GArray) divisors = g_array_new(false, false, sizeof(uint64_t));
    for (size_t i = 2; i < moves->len; i++) {
        uint64_t divisor = 0;
        for (size_t j = i - 2; j <= i; j++)
            divisor = common_divisor(divisor, llabs(g_array_index(moves, int64_t, j)));
        g_array_append_val(divisors, divisor);
    }
    if (divisors->len < FEWEST_SPACINGS)
        return 0;
    /* Five in six sets of three numbers have no other divisor. A low rank still passes over a few
     * odd moves, and is not misled when most samples fall where a page starts. */
    g_array_sort(divisors, compare_numbers);
    return g_array_index(divisors, uint64_t, divisors->len / 8);
}

uint64_t glh_addresses_grain(const glh_addresses *series)
{
    g_autoptr(GArray) moves = moves_of(series);
    uint64_t grain = 0;
    GLH_EACH (int64_t, move, moves)
        grain = common_divisor(grain, llabs(*move));
    return grain;
}

uint64_t glh_addresses_row_bytes(const glh_addresses *series, uint64_t block_bytes)
{
    g_autoptr(GArray) moves = moves_of(series);
    /* Round a circle that is longer than they vary, any moves agree. */
    uint64_t longest = spread(moves, 0.25), spacing = glh_addresses_spacing(series) ?: 1;
    uint64_t units = block_bytes / spacing, best = 0;
    if (!units || block_bytes % spacing)
        return 0;
    /* A stream agrees round a half or a third of its block too, but no better than round it all. */
    double best_agreement = 0,
           of_stream = MAX(0, MAX(coherence(series, 0), coherence(series, block_bytes)));
    for (uint64_t factor = 2; factor <= units / factor; factor++) {
        for (int side = 0; side < 2 && units % factor == 0; side++) {
            uint64_t row = spacing * (side ? units / factor : factor);
            /* A row's divisors agree nearly as well as the row, and its multiples not at all. */
            double agreement = row <= longest ? coherence(series, row) : 0;
            if (agreement > 1.25 * of_stream &&
                agreement > best_agreement * (row > best ? 0.8 : 1.25)) {
                best = row;
                best_agreement = agreement;
            }
        }
    }
    return best;
}
