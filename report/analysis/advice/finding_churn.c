/* churn: time in the allocator, or in the kernel as it hands out the same pages again and again. */
#include "report/analysis/advice/finding_parts.h"

enum { FEWEST_BLOCKS = 8, FEWEST_SAMPLES = 8, TURNOVER = 4, LARGE_BLOCK_BYTES = 16 << 10 };

/* What a fault can take, with the clearing of its page and the unmapping. It keeps other time in
 * the kernel, such as that of reading files, from being blamed on faults. */
static const double slowest_fault_ns = 5000;
static const double slowest_byte_ns = 0.3; /* in a huge page */

/* Its blocks are short-lived: far more bytes are allocated than it ever holds. */
static bool turns_over(const glh_object *object)
{
    const struct glh_heap_counts *heap = &object->heap;
    return object->kind != GLH_OBJECT_POOL && heap->frees >= FEWEST_BLOCKS &&
           heap->bytes / TURNOVER >= heap->peak_bytes;
}

static bool is_reallocated(const struct glh_heap_counts *heap)
{
    return heap->allocations_from[GLH_FROM_REALLOC] + heap->allocations_from[GLH_FROM_MREMAP] >
           heap->allocations / 2;
}

static bool returns_pages(const glh_object *object)
{
    return turns_over(object) && object->heap.peak_bytes >= LARGE_BLOCK_BYTES;
}

/* The object's part of the faults, by its samples where there are enough, else by its bytes. */
static double part_of_faults(const glh_profile *profile, const glh_object *object)
{
    if (glh_source(profile->source)->counts_faults)
        return object->costs.share;
    if (profile->total.faulted_samples >= GLH_FINDING_SAMPLES)
        return (double)object->costs.faulted_samples / (double)profile->total.faulted_samples;
    double returned_bytes = 0, fresh_bytes = 0;
    GLH_EACH_POINTER (glh_object, other, profile->objects) {
        if (returns_pages(other))
            returned_bytes += (double)other->heap.bytes;
        else
            fresh_bytes += (double)other->heap.peak_bytes;
    }
    double refaults =
        MAX(0, 1 - fresh_bytes / (double)profile->page_bytes / (double)profile->page_faults);
    return refaults * (double)object->heap.bytes / returned_bytes;
}

static bool has_huge_pages(const glh_profile *profile)
{
    GLH_EACH (struct glh_metadata, entry, profile->metadata)
        if (strcmp(entry->key, GLH_FACT_HUGE_PAGES_MODE) == 0)
            return g_strcmp0(entry->text, "always") == 0;
    return false;
}

/* Kernel time is known only for the whole run, and is no part of a simulation. */
static bool has_kernel_time(const glh_profile *profile)
{
    const struct glh_run_window *window = &profile->window;
    return !profile->is_exact && !window->from_ns && !window->to_ns && !window->phase &&
           profile->page_faults && profile->kernel_share >= GLH_FINDING_SHARE;
}

static void find_refaulting(const glh_profile *profile, struct glh_finding *finding)
{
    const glh_object *object = finding->object;
    if (!has_kernel_time(profile) || !returns_pages(object))
        return;
    double part = part_of_faults(profile, object), faults = part * (double)profile->page_faults;
    double huge_pages = has_huge_pages(profile) ? 512 : 1;
    double bytes =
        MIN(faults * (double)profile->page_bytes * huge_pages, (double)object->heap.bytes);
    if (bytes < TURNOVER * (double)object->heap.peak_bytes)
        return;
    double most_ns = MAX(faults * slowest_fault_ns, bytes * slowest_byte_ns);
    double share = MIN(part * (double)profile->system_ns, most_ns) /
                   (double)(profile->user_ns + profile->system_ns);
    if (share > finding->share) {
        finding->share = share;
        finding->churn.faults = (uint64_t)faults;
    }
}

void glh_find_churn(glh_profile *profile, struct glh_finding *finding)
{
    const glh_object *object = finding->object;
    const struct glh_heap_counts *heap = &object->heap;
    if (!heap->allocations)
        return;
    finding->line = object->site;
    finding->churn.grows =
        is_reallocated(heap) || heap->largest_block / 3 > heap->bytes / heap->allocations;
    bool is_churned = turns_over(object) || (is_reallocated(heap) && heap->frees >= FEWEST_BLOCKS);
    if (is_churned && object->allocator_samples >= FEWEST_SAMPLES &&
        !glh_source(profile->source)->counts_faults)
        finding->share = object->allocator_cost / profile->total.cost;
    find_refaulting(profile, finding);
}
