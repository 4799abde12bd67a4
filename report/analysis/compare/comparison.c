#include "report/analysis/compare/comparison.h"

#include <math.h>
#include <string.h>

#include "report/analysis/profile/costs.h"
#include "util/error.h"

static void free_stand_in(void *pointer)
{
    glh_object *object = pointer;
    g_ptr_array_unref(object->access_rows);
    g_array_unref(object->stacks);
    g_free(object);
}

/* An object with the name of another, and no cost. */
static glh_object *stand_in(glh_comparison *comparison, const glh_object *like)
{
    GPtrArray *no_pointers = g_ptr_array_new();
    GArray *empty = g_array_new(false, false, 1);
    glh_object object = {.index = UINT32_MAX,
                         .key = like->key,
                         .name = like->name,
                         .label = like->label ?: like->name,
                         .is_named = like->is_named,
                         .kind = like->kind,
                         .site = like->site,
                         .type = like->type,
                         .sharing.conflicts = empty,
                         .access_rows = no_pointers,
                         .fields = no_pointers,
                         .lines = no_pointers,
                         .stacks = empty,
                         .samples = no_pointers};
    glh_object *kept = g_memdup2(&object, sizeof object);
    g_ptr_array_add(comparison->stand_ins, kept);
    return kept;
}

/* The program's data, costliest first but for the stacks. */
static GPtrArray *data_of(glh_comparison *comparison, const glh_profile *profile)
{
    static const char stacks_name[] = "stack";
    GPtrArray *data = g_ptr_array_new();
    glh_object *stacks = stand_in(comparison, &(glh_object){.key = stacks_name,
                                                            .name = stacks_name,
                                                            .is_named = true,
                                                            .kind = GLH_OBJECT_STACK});
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        if (object->kind == GLH_OBJECT_STACK)
            glh_costs_add(&stacks->costs, &object->costs);
        else if (glh_object_is_data(object))
            g_ptr_array_add(data, object);
    }
    glh_costs_finish(&stacks->costs, profile);
    g_ptr_array_add(data, stacks);
    return data;
}

/* A replayed trace has names and no sites. Other names may stand for many objects. */
static const char *match_of(glh_comparison *comparison, const glh_object *object, bool by_name)
{
    /* The loader knows a library by its link, libz.so.1, and the simulator by its file. */
    g_autoptr(GString) match = g_string_new(by_name ? object->name : object->key);
    for (char *at = match->str; (at = strstr(at, ".so.")); at++)
        g_string_erase(match, at + 3 - match->str, (gssize)strspn(at + 3, ".0123456789"));
    return g_string_chunk_insert_const(comparison->text, match->str);
}

static void add_row(glh_comparison *comparison, const glh_object *measured,
                    const glh_object *simulated)
{
    const glh_object *either = measured ?: simulated;
    if ((!measured || measured->costs.cost <= 0) && (!simulated || simulated->costs.cost <= 0))
        return;
    /* A namesake may have been seen on one side only. */
    const char *label =
        simulated && either->label == either->name ? simulated->label : either->label;
    struct glh_compared row = {.name = either->name,
                               .label = label,
                               .measured.object = measured ?: stand_in(comparison, either),
                               .simulated.object = simulated ?: stand_in(comparison, either)};
    g_array_append_val(comparison->rows, row);
}

static bool has_code(const glh_profile *profile)
{
    return g_array_index(profile->processes, struct glh_process, 0).identity != NULL;
}

/* Returns true if the two have an object in common that the user's own code made. */
static bool match(glh_comparison *comparison)
{
    bool by_name = !has_code(comparison->simulated), has_common_site = false;
    g_autoptr(GPtrArray) measured = data_of(comparison, comparison->measured);
    g_autoptr(GPtrArray) simulated = data_of(comparison, comparison->simulated);
    g_autoptr(GHashTable) waiting = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (size_t i = simulated->len; i-- > 0;)
        g_hash_table_insert(waiting, (void *)match_of(comparison, simulated->pdata[i], by_name),
                            simulated->pdata[i]);
    GLH_EACH_POINTER (const glh_object, object, measured) {
        glh_object *twin = g_hash_table_lookup(waiting, match_of(comparison, object, by_name));
        g_hash_table_remove(waiting, match_of(comparison, object, by_name));
        g_hash_table_add(taken, twin);
        has_common_site |= twin && object->site && object->site->file && !object->site->is_system;
        add_row(comparison, object, twin);
    }
    GLH_EACH_POINTER (const glh_object, object, simulated)
        if (!g_hash_table_contains(taken, object))
            add_row(comparison, NULL, object);
    return has_common_site;
}

static bool ran_a_common_program(const glh_profile *one, const glh_profile *other)
{
    GLH_EACH (const struct glh_process, ours, one->processes)
        GLH_EACH (const struct glh_process, theirs, other->processes)
            if (!ours->identity || !theirs->identity || ours->identity == theirs->identity)
                return true;
    return false;
}

static int compare_standings(const void *left, const void *right)
{
    return GLH_ORDER((*(struct glh_standing *const *)right)->share,
                     (*(struct glh_standing *const *)left)->share);
}

/* Returns the part of the profile's cost that the rows hold. */
static double weigh_side(const glh_comparison *comparison, const glh_profile *profile)
{
    g_autoptr(GPtrArray) standings = g_ptr_array_new();
    struct glh_costs all = {0};
    GLH_EACH (struct glh_compared, row, comparison->rows) {
        struct glh_standing *standing =
            profile == comparison->measured ? &row->measured : &row->simulated;
        g_ptr_array_add(standings, standing);
        glh_costs_add(&all, &standing->object->costs);
    }
    if (all.cost <= 0)
        return 0;
    GLH_EACH_POINTER (struct glh_standing, standing, standings) {
        const struct glh_costs *costs = &standing->object->costs;
        standing->share = costs->cost / all.cost;
        standing->margin = glh_margin(costs->cost, costs->variance, all.cost, all.variance);
    }
    g_ptr_array_sort(standings, compare_standings);
    uint32_t rank = 0;
    GLH_EACH_POINTER (struct glh_standing, standing, standings)
        standing->rank = standing->share > 0 ? ++rank : 0;
    return all.cost / profile->total.cost;
}

/* Were the simulated shares true, a row's measured one would miss its own by sqrt(2/pi) standard
 * deviations on average, and by no more than twice the share. Half of each miss is lost. */
static double sampling_ceiling(const glh_comparison *comparison)
{
    double cost = 0, variance = 0, lost = 0;
    GLH_EACH (const struct glh_compared, row, comparison->rows) {
        cost += row->measured.object->costs.cost;
        variance += row->measured.object->costs.variance;
    }
    if (cost <= 0)
        return 0;
    GLH_EACH (const struct glh_compared, row, comparison->rows) {
        double share = row->simulated.share;
        lost += MIN(share, sqrt(share * (1 - share) * variance / (2 * G_PI)) / cost);
    }
    return 1 - lost;
}

static int compare_rows(const void *left_pointer, const void *right_pointer)
{
    const struct glh_compared *left = left_pointer, *right = right_pointer;
    return GLH_ORDER(MAX(right->measured.share, right->simulated.share),
                     MAX(left->measured.share, left->simulated.share));
}

static void judge(glh_comparison *comparison)
{
    comparison->measured_coverage = weigh_side(comparison, comparison->measured);
    comparison->simulated_coverage = weigh_side(comparison, comparison->simulated);
    comparison->sampling_ceiling = sampling_ceiling(comparison);
    g_array_sort(comparison->rows, compare_rows);
    GLH_EACH (const struct glh_compared, row, comparison->rows)
        comparison->agreement += MIN(row->measured.share, row->simulated.share);
    if (comparison->measured_coverage > 0 && comparison->simulated_coverage > 0)
        glh_explain_disagreements(comparison);
}

static bool check_sources(const glh_profile *measured, const glh_profile *simulated, GError **error)
{
    if (glh_source(measured->source)->is_simulated)
        return glh_fail(error, "both recordings are simulated; compare needs one from `glheap "
                               "record`, and `glheap diff` takes two of a kind");
    if (!glh_source(simulated->source)->is_simulated)
        return glh_fail(error, "both recordings are measured; compare needs one from `glheap sim`, "
                               "and `glheap diff` takes two of a kind");
    return true;
}

glh_comparison *glh_compare(const glh_profile *measured, const glh_profile *simulated,
                            GError **error)
{
    if (!check_sources(measured, simulated, error))
        return NULL;
    g_autoptr(glh_comparison) comparison = g_new(glh_comparison, 1);
    *comparison = (glh_comparison){.measured = measured,
                                   .simulated = simulated,
                                   .rows = g_array_new(false, false, sizeof(struct glh_compared)),
                                   .stand_ins = g_ptr_array_new_with_free_func(free_stand_in),
                                   .text = g_string_chunk_new(1024)};
    /* Another build of the same source will do, since Valgrind may need one without AVX-512. */
    if (!match(comparison) && !ran_a_common_program(measured, simulated)) {
        glh_fail(error,
                 "the recordings are of different programs (%s and %s), with no object in "
                 "common; measure and simulate the same one",
                 measured->program ?: "unnamed", simulated->program ?: "unnamed");
        return NULL;
    }
    judge(comparison);
    return g_steal_pointer(&comparison);
}

void glh_comparison_free(glh_comparison *comparison)
{
    g_array_unref(comparison->rows);
    g_ptr_array_unref(comparison->stand_ins);
    g_string_chunk_free(comparison->text);
    g_free(comparison);
}
