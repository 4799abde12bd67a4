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

/* A std::vector or a std::string grows by malloc and free, in functions with these names. */
static bool is_container_growth(const struct glh_stack *stack)
{
    static const char *const growers[] = {"_M_realloc_", "_M_mutate", "_back_slow_path",
                                          "__grow_by"};
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    glh_stack_expand(NULL, stack, frames);
    GLH_EACH_POINTER (const struct glh_location, frame, frames)
        for (size_t i = 0; frame->function && i < G_N_ELEMENTS(growers); i++)
            if (strstr(frame->function, growers[i]))
                return true;
    return false;
}

/* Blocks of many sizes are no evidence of growth: temporaries have them too. */
static bool grows(const glh_object *object)
{
    const struct glh_heap_counts *heap = &object->heap;
    uint64_t by_containers = 0;
    GLH_EACH (const struct glh_allocation_stack, stack, object->stacks)
        by_containers += is_container_growth(stack->stack) ? stack->allocations : 0;
    return is_reallocated(heap) || by_containers > heap->allocations / 2;
}

static bool returns_pages(const glh_object *object)
{
    return glh_object_is_data(object) && turns_over(object) &&
           object->heap.peak_bytes >= LARGE_BLOCK_BYTES;
}

/* With too few samples: the part of the faults for each byte that was allocated and returned. */
static double part_by_byte(const glh_profile *profile)
{
    double returned_bytes = 0, fresh_bytes = 0;
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        if (returns_pages(object))
            returned_bytes += (double)object->heap.bytes;
        else
            fresh_bytes += (double)object->heap.peak_bytes;
    }
    double refaults =
        MAX(0, 1 - fresh_bytes / (double)profile->page_bytes / (double)profile->page_faults);
    return glh_ratio(refaults, returned_bytes);
}

static double part_of_faults(const glh_profile *profile, const glh_object *object, double by_byte)
{
    if (glh_source(profile->source)->counts_faults)
        return object->costs.share;
    if (profile->total.faulted_samples >= GLH_FINDING_SAMPLES)
        return (double)object->costs.faulted_samples / (double)profile->total.faulted_samples;
    return by_byte * (double)object->heap.bytes;
}

static bool has_huge_pages(const glh_profile *profile)
{
    GLH_EACH (struct glh_metadata, entry, profile->metadata)
        if (strcmp(entry->key, GLH_META_HUGE_PAGES_MODE) == 0)
            return g_strcmp0(entry->text, "always") == 0;
    return false;
}

/* Kernel time is known only for the whole run, and is no part of a simulation. */
static bool has_kernel_time(const glh_profile *profile)
{
    return !profile->is_exact && !glh_is_windowed(profile) && profile->page_faults &&
           profile->kernel_share >= GLH_FINDING_SHARE;
}

/* The share of all CPU time that goes to faulting the object's pages in anew; or 0. */
static double refault_share(const glh_profile *profile, const glh_object *object, double part)
{
    double faults = part * (double)profile->page_faults;
    double huge_pages = has_huge_pages(profile) ? 512 : 1;
    double bytes =
        MIN(faults * (double)profile->page_bytes * huge_pages, (double)object->heap.bytes);
    if (bytes < TURNOVER * (double)object->heap.peak_bytes)
        return 0;
    double most_ns = MAX(faults * slowest_fault_ns, bytes * slowest_byte_ns);
    double our_ns = glh_source(profile->source)->is_time
                        ? glh_share_of_row(profile, GLH_OBJECT_GLHEAP) * (double)profile->user_ns
                        : 0;
    return MIN(part * (double)profile->system_ns, most_ns) /
           ((double)(profile->user_ns + profile->system_ns) - our_ns);
}

struct glh_finding glh_find_refaulting(const glh_profile *profile)
{
    struct glh_finding finding = {GLH_FINDING_CHURN};
    if (!has_kernel_time(profile))
        return finding;
    double by_byte = part_by_byte(profile), most = 0;
    GLH_EACH_POINTER (const glh_object, object, profile->objects) {
        double part = returns_pages(object) ? part_of_faults(profile, object, by_byte) : 0;
        double share = part > 0 ? refault_share(profile, object, part) : 0;
        if (share <= 0)
            continue;
        finding.share += share;
        finding.churn.faults += (uint64_t)(part * (double)profile->page_faults);
        finding.churn.objects++;
        finding.churn.largest_block = MAX(finding.churn.largest_block, object->heap.largest_block);
        if (share > most) {
            most = share;
            finding.object = object;
        }
    }
    if (finding.object) {
        finding.line = finding.object->site;
        finding.churn.grows = grows(finding.object);
    }
    return finding;
}

void glh_find_churn(glh_profile *profile, struct glh_finding *finding)
{
    const glh_object *object = finding->object;
    const struct glh_heap_counts *heap = &object->heap;
    bool is_churned = turns_over(object) || (is_reallocated(heap) && heap->frees >= FEWEST_BLOCKS);
    if (!is_churned || object->allocator_samples < FEWEST_SAMPLES ||
        glh_source(profile->source)->counts_faults)
        return;
    finding->line = object->site;
    finding->churn.grows = grows(object);
    finding->share = object->allocator_cost / profile->total.cost;
}
