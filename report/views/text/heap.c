/* `glheap heap`. */
#include <string.h>

#include "report/analysis/profile/heap.h"
#include "report/views/text/sections.h"

static void add_object_columns(glh_grid *grid)
{
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "From", GLH_COLUMN_NAME, 1);
    glh_grid_column(grid, "Type", GLH_COLUMN_TEXT, 5);
}

static void add_object(glh_grid *grid, const glh_object *object)
{
    g_autofree char *origin = glh_origin(object);
    glh_grid_styled(grid, GLH_BOLD, "%s", object->name);
    glh_grid_cell(grid, "%s", origin);
    glh_grid_cell(grid, "%s", object->type ? object->type->name : "");
}

static void print_rest(glh_grid *grid, guint count, guint top)
{
    if (count > top)
        glh_grid_note(grid, 0, GLH_DIM, "(%u more; --top=all)", count - top);
    glh_grid_print(grid);
}

/* What marks a figure that a window does not narrow. */
static const char *scope_of(const glh_profile *profile)
{
    return profile->window.from_ns || profile->window.to_ns ? ", in the whole run" : "";
}

static void print_totals(const struct glh_page *page)
{
    const glh_profile *profile = page->profile;
    const struct glh_heap_counts *heap = &profile->heap;
    g_autofree char *of = g_strdup_printf(", of %u processes together", profile->processes->len);
    glh_paragraph(page->terminal, GLH_PLAIN, "Peak     ", "%s (%s bytes) at %s%s%s",
                  glh_size(heap->peak_bytes).text, glh_exact(heap->peak_bytes).text,
                  glh_seconds(profile->peak_ns / 1e9).text, profile->processes->len > 1 ? of : "",
                  scope_of(profile));
    glh_paragraph(page->terminal, GLH_PLAIN, "Blocks   ", "%s allocated, %s freed; %s in all%s",
                  glh_exact(heap->allocations).text, glh_exact(heap->frees).text,
                  glh_size(heap->bytes).text, scope_of(profile));
    glh_paragraph(page->terminal, GLH_PLAIN, "At end   ", "%s live in %s block%s%s%s",
                  glh_size(heap->live_bytes).text, glh_exact(heap->live_blocks).text,
                  glh_plural(heap->live_blocks),
                  profile->processes->len > 1 ? ", adding what each process held as it ended" : "",
                  *scope_of(profile) ? ", at the end of the whole run" : "");
}

/* Those about samples and their sources say nothing of the heap's counts. */
static void print_warnings(const struct glh_page *page)
{
    static const char *const of_samples[] = {"few-samples", "missed-samples", "estimated", NULL};
    glh_print_warnings_but(page->terminal, page->profile, of_samples);
    GLH_EACH (struct glh_warning, warning, page->profile->warnings)
        if (strcmp(warning->kind, "min-block") == 0)
            glh_paragraph(page->terminal, GLH_PLAIN, "Note     ", "%s", warning->text);
}

static void print_peak(const struct glh_page *page, const GArray *holdings, uint64_t whole,
                       const char *heading)
{
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "", GLH_COLUMN_WORD, 0);
    glh_grid_column(grid, "Live", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Share", GLH_COLUMN_NUMBER, 0);
    add_object_columns(grid);
    for (guint i = 0; i < MIN(holdings->len, page->top); i++) {
        const struct glh_holding *holding = &g_array_index(holdings, struct glh_holding, i);
        glh_grid_styled(grid, glh_chart_style(i), "%s", glh_chart_glyph(page->terminal, i));
        glh_grid_cell(grid, "%s", glh_size(holding->live_bytes).text);
        glh_grid_cell(grid, "%s", glh_percent(glh_ratio(holding->live_bytes, whole)).text);
        add_object(grid, holding->object);
    }
    glh_heading(page->terminal, "%s", heading);
    print_rest(grid, holdings->len, page->top);
}

static void print_chart_and_peak(const struct glh_page *page)
{
    const glh_profile *profile = page->profile;
    g_autoptr(GArray) series = glh_heap_series(profile);
    const struct glh_snapshot *top =
        series->len ? &g_array_index(series, struct glh_snapshot, glh_heap_series_top(series))
                    : NULL;
    bool in_window = top && (profile->window.from_ns || profile->window.to_ns);
    g_autoptr(GArray) largest = in_window ? g_array_ref(top->holdings) : glh_heap_at_peak(profile);
    if (top) {
        glh_newline(page->terminal);
        glh_view_heap_chart(page->terminal, profile, series, largest);
    }
    g_autofree char *heading =
        in_window
            ? g_strdup_printf("At the window's highest point: %s at %s",
                              glh_size(top->live_bytes).text, glh_seconds(top->time_ns / 1e9).text)
            : g_strconcat("At the peak", scope_of(profile), NULL);
    print_peak(page, largest, in_window ? top->live_bytes : profile->heap.peak_bytes, heading);
    if (top)
        glh_paragraph(page->terminal, GLH_DIM, "", "In the chart, %s is all but the first three.",
                      glh_chart_glyph(page->terminal, G_MAXUINT));
}

static int by_allocations(const void *one, const void *other)
{
    const struct glh_heap_counts *a = &(*(glh_object *const *)one)->heap,
                                 *b = &(*(glh_object *const *)other)->heap;
    if (a->allocations != b->allocations)
        return a->allocations < b->allocations ? 1 : -1;
    return GLH_ORDER(b->bytes, a->bytes);
}

static void print_allocations(const struct glh_page *page, bool of_heap, const char *heading)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    GLH_EACH_POINTER (glh_object, object, page->profile->objects)
        if (object->heap.allocations && (object->kind == GLH_OBJECT_HEAP) == of_heap)
            g_ptr_array_add(objects, object);
    if (!objects->len)
        return;
    g_ptr_array_sort(objects, by_allocations);
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "Blocks", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "In all", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Mean", GLH_COLUMN_NUMBER, 1);
    glh_grid_column(grid, "Largest", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid, "Peak", GLH_COLUMN_NUMBER, 3);
    glh_grid_column(grid, "At end", GLH_COLUMN_NUMBER, 4);
    add_object_columns(grid);
    for (guint i = 0; i < MIN(objects->len, page->top); i++) {
        const glh_object *object = objects->pdata[i];
        const struct glh_heap_counts *heap = &object->heap;
        glh_grid_cell(grid, "%s", glh_exact(heap->allocations).text);
        const double sizes[] = {heap->bytes, glh_ratio(heap->bytes, heap->allocations),
                                heap->largest_block, heap->peak_bytes, heap->live_bytes};
        for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++)
            glh_grid_cell(grid, "%s", glh_size(sizes[size]).text);
        add_object(grid, object);
    }
    glh_heading(page->terminal, "%s%s", heading, scope_of(page->profile));
    print_rest(grid, objects->len, page->top);
}

static void print_growth(const struct glh_page *page)
{
    g_autoptr(GArray) growing = glh_heap_growth(page->profile);
    glh_heading(page->terminal, "Sites that grow%s", growing->len ? "" : ": none seen");
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 0);
    glh_grid_column(grid, "Reached", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Growth", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Live blocks", GLH_COLUMN_NUMBER, 2);
    glh_grid_column(grid, "Live bytes", GLH_COLUMN_NUMBER, 3);
    add_object_columns(grid);
    for (guint i = 0; i < MIN(growing->len, page->top); i++) {
        const struct glh_growth *growth = &g_array_index(growing, struct glh_growth, i);
        glh_grid_cell(grid, "%s", glh_size(growth->most_bytes).text);
        if (growth->bytes_per_hour > 0)
            glh_grid_styled(grid, GLH_WARNING, "%s/h", glh_size(growth->bytes_per_hour).text);
        else
            glh_grid_cell(grid, "never freed");
        glh_grid_cell(grid, "%s", glh_exact(growth->object->heap.live_blocks).text);
        glh_grid_cell(grid, "%s", glh_size(growth->object->heap.live_bytes).text);
        add_object(grid, growth->object);
    }
    print_rest(grid, growing->len, page->top);
    if (growing->len && *scope_of(page->profile))
        glh_paragraph(page->terminal, GLH_DIM, "",
                      "The live figures are those at the end of the whole run.");
}

void glh_view_heap(const struct glh_terminal *terminal, const glh_profile *profile, guint top)
{
    const struct glh_page page = {terminal, profile, top};
    glh_print_title(terminal, profile);
    if (profile->heap.allocations)
        print_totals(&page);
    else
        glh_paragraph(terminal, GLH_PLAIN, "", "The recording holds no blocks from malloc or new.");
    print_warnings(&page);
    if (profile->heap.allocations) {
        print_chart_and_peak(&page);
        print_allocations(&page, true, "Allocated most often");
    }
    print_allocations(&page, false, "Mappings and pools, which are no part of the heap's figures");
    if (profile->heap.allocations)
        print_growth(&page);
}
