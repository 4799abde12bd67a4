/* One object in full. */
#include <string.h>

#include "report/views/common/stacks.h"
#include "report/views/text/sections.h"

enum { STACKS_IN_BRIEF = 3 };

static const char *const kinds[GLH_OBJECT_KIND_COUNT] = {
    [GLH_OBJECT_HEAP] = "heap, allocated",
    [GLH_OBJECT_MMAP] = "mapping, made",
    [GLH_OBJECT_POOL] = "pool blocks, declared",
    [GLH_OBJECT_GLOBAL] = "global, declared",
    [GLH_OBJECT_THREAD_LOCAL] = "thread-local, declared",
    [GLH_OBJECT_STACK] = "stack, declared",
};

static void print_identity(const struct glh_terminal *terminal, const glh_object *object)
{
    const char *kind = kinds[object->kind];
    if (!kind)
        return;
    const struct glh_location *site = object->site;
    g_autoptr(GString) text = g_string_new(kind);
    if (site && site->file)
        g_string_append_printf(text, " at %s:%u", site->file, site->line);
    if (site && site->function)
        g_string_append_printf(text, " in %s", site->function);
    if (text->len == strlen(kind))
        g_string_truncate(text, strcspn(kind, ","));
    if (object->mapped_by)
        g_string_append_printf(text, "; shared by %s processes", glh_exact(object->mapped_by).text);
    glh_paragraph(terminal, GLH_PLAIN, "Kind     ", "%s", text->str);
    const struct glh_type *type =
        object->variable && object->variable->type ? object->variable->type : object->type;
    glh_paragraph(terminal, GLH_PLAIN, "Type     ", "%s", type ? type->name : "unknown");
}

static void print_cost(const struct glh_page *page, const glh_object *object)
{
    const glh_profile *profile = page->profile;
    const struct glh_costs *costs = &object->costs;
    g_autoptr(GString) text = g_string_new(glh_cost(profile->source, costs->cost).text);
    if (!glh_source(profile->source)->is_time)
        g_string_append_printf(text, " %s", profile->unit);
    g_string_append_printf(text, ", %s", glh_percent(costs->share).text);
    if (!profile->is_exact)
        g_string_append_printf(text, " %s%.1f, in %s sample%s",
                               page->terminal->unicode ? "±" : "+-", 100 * costs->margin,
                               glh_exact(costs->samples).text, glh_plural(costs->samples));
    if (costs->reads + costs->writes)
        g_string_append_printf(text, " (%s reading, %s writing)", glh_count(costs->reads).text,
                               glh_count(costs->writes).text);
    if (object->allocator_cost > 0)
        g_string_append_printf(text, "; %s more in the allocator",
                               glh_cost(profile->source, object->allocator_cost).text);
    glh_paragraph(page->terminal, GLH_PLAIN, "Cost     ", "%s", text->str);
}

static void print_residency(const struct glh_page *page, const glh_object *object)
{
    uint64_t probes = object->costs.probes_in_cache + object->costs.probes_in_dram;
    if (probes)
        glh_paragraph(page->terminal, GLH_PLAIN, "In DRAM  ",
                      "%s of %s timed probe%s (an estimate of residency)",
                      glh_exact(object->costs.probes_in_dram).text, glh_exact(probes).text,
                      glh_plural(probes));
    else if (glh_source(page->profile->source)->has_probes && glh_object_is_data(object))
        glh_paragraph(page->terminal, GLH_PLAIN, "In DRAM  ", "not probed");
}

static void print_size(const struct glh_terminal *terminal, const glh_object *object)
{
    const struct glh_heap_counts *heap = &object->heap;
    if (object->size && !heap->allocations)
        glh_paragraph(terminal, GLH_PLAIN, "Size     ", "%s", glh_size(object->size).text);
    if (!heap->allocations)
        return;
    glh_paragraph(terminal, GLH_PLAIN, "Size     ", "%s at its peak, %s at the end",
                  glh_size(heap->peak_bytes).text, glh_size(heap->live_bytes).text);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s allocated, %s freed", glh_exact(heap->allocations).text,
                    glh_exact(heap->frees).text);
    if (heap->allocations > 1)
        g_string_append_printf(text, "; %s in all, mean %s, largest %s", glh_size(heap->bytes).text,
                               glh_size(glh_ratio(heap->bytes, heap->allocations)).text,
                               glh_size(heap->largest_block).text);
    glh_paragraph(terminal, GLH_PLAIN, "Blocks   ", "%s", text->str);
}

static void print_imbalance(const struct glh_page *page, const struct glh_imbalance *spread)
{
    enum glh_source source = page->profile->source;
    if (spread->most > 0 && spread->heaviest && spread->lightest)
        glh_paragraph(page->terminal, GLH_PLAIN, "Ranks    ",
                      "imbalance %.2fx: from %s on %s to %s on %s", spread->ratio,
                      glh_cost(source, spread->least).text, spread->lightest->name,
                      glh_cost(source, spread->most).text, spread->heaviest->name);
}

static void print_stack(const struct glh_page *page, const glh_object *object,
                        const struct glh_shown_stack *stack)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!stack->leaf && object->mapped_by && !stack->allocations)
        g_string_assign(text, "mapped again, ");
    else if (!stack->leaf)
        g_string_printf(text, "%s block%s, %s in all, ", glh_exact(stack->allocations).text,
                        glh_plural(stack->allocations), glh_size(stack->bytes).text);
    if (stack->bytes_at_peak && stack->bytes_at_peak != stack->bytes)
        g_string_append_printf(text, "%s at the heap's peak, ",
                               glh_size(stack->bytes_at_peak).text);
    glh_paragraph(page->terminal, GLH_ACCENT, "  ", "%s%s of the object's cost", text->str,
                  glh_percent(glh_ratio(stack->cost, object->costs.cost)).text);
    glh_print_frames(page, stack->leaf, stack->stack);
}

static void print_stacks(const struct glh_page *page, const glh_object *object, const char *verb,
                         GArray *stacks)
{
    guint count = stacks->len;
    if (!count)
        return;
    glh_heading(page->terminal, "%s from %u call stack%s", verb, count, glh_plural(count));
    glh_keep_notable_stacks(stacks, page->top == GLH_DEFAULT_TOP ? STACKS_IN_BRIEF : page->top, 1);
    GLH_EACH (const struct glh_shown_stack, stack, stacks)
        print_stack(page, object, stack);
    if (count > stacks->len)
        glh_paragraph(page->terminal, GLH_DIM, "  ", "(%u more; --top=all)", count - stacks->len);
}

static void print_all_stacks(const struct glh_page *page, const glh_object *object)
{
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    g_ptr_array_add(only, (void *)object);
    g_autoptr(GArray) allocations = glh_allocation_stacks(object);
    g_autoptr(GPtrArray) accesses = glh_access_stacks(page->profile, only);
    print_stacks(page, object, "Allocated", allocations);
    print_stacks(page, object, "Accessed", accesses->pdata[0]);
}

void glh_view_object(const struct glh_terminal *terminal, const glh_profile *profile,
                     const glh_object *object, guint top)
{
    const struct glh_page page = {terminal, profile, top};
    glh_heading(terminal, "%s", object->label);
    print_identity(terminal, object);
    print_cost(&page, object);
    print_residency(&page, object);
    print_size(terminal, object);
    print_imbalance(&page, &object->imbalance);
    glh_section_contents_of(&page, object, top);
    glh_section_lines_of(&page, object);
    glh_section_layout(&page, object);
    glh_section_usage(terminal, object);
    glh_section_simulated_object(terminal, profile, object, top);
    if (glh_object_is_data(object))
        glh_section_numa_of(&page, object);
    glh_section_sharing_of(&page, object);
    glh_section_leaks_of(&page, object);
    print_all_stacks(&page, object);
}
