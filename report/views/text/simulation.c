/* The simulated caches. */
#include "report/views/text/sections.h"

const char *const glh_cache_heads[GLH_SIM_DRAM] = {"L1", "L2", "L3"};

static void add_cache(glh_grid *grid, const char *name, const struct glh_sim_cache *cache,
                      uint64_t accesses, uint64_t misses)
{
    glh_grid_cell(grid, "%s", name);
    glh_grid_cell(grid, "%s", glh_size(cache->bytes).text);
    glh_grid_cell(grid, "%" G_GUINT64_FORMAT, cache->ways);
    glh_grid_cell(grid, "%s", glh_size(cache->line_bytes).text);
    glh_grid_cell(grid, "%s", glh_exact(accesses).text);
    glh_grid_cell(grid, "%s", glh_exact(misses).text);
    glh_grid_cell(grid, "%s", glh_percent(glh_ratio(misses, accesses)).text);
}

static void print_caches(const struct glh_terminal *terminal, const glh_simulation *simulation)
{
    static const char *const heads[] = {"Size", "Ways", "Line", "Accesses", "Misses", "Rate"};
    static const int spares[] = {1, 2, 3, 0, 0, 4};
    g_autoptr(glh_grid) grid = glh_grid_new(terminal, 0);
    glh_grid_column(grid, "Cache", GLH_COLUMN_WORD, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++)
        glh_grid_column(grid, heads[i], GLH_COLUMN_NUMBER, spares[i]);
    const struct glh_events *total = &simulation->total;
    for (size_t level = 0; level < GLH_SIM_DRAM; level++)
        add_cache(grid, glh_cache_heads[level], &simulation->caches[level],
                  glh_events_reaching(total, level), glh_events_reaching(total, level + 1));
    add_cache(grid, "TLB", &simulation->tlb, glh_events_reaching(total, GLH_SIM_L1),
              total->tlb_misses);
    if (simulation->has_instructions)
        add_cache(grid, "I1", &simulation->code_cache, total->executed, total->i1_misses);
    glh_heading(terminal, "Simulated caches");
    glh_grid_print(grid);
}

void glh_section_simulation(const struct glh_terminal *terminal, const glh_profile *profile,
                            guint top)
{
    if (!profile->simulation)
        return;
    struct glh_page page = {terminal, profile, top};
    print_caches(terminal, profile->simulation);
    g_autofree char *limits = glh_simulation_limits(profile->simulation);
    glh_paragraph(terminal, GLH_DIM, "", "%s", limits);
    if (profile->simulation->is_explained)
        glh_section_explanation(&page);
    glh_section_calls(&page);
}
