#include "sim/model/hierarchy.h"

void glh_hierarchy_init(struct glh_hierarchy *hierarchy, const struct glh_geometry *geometry,
                        enum glh_cache_name first)
{
    glh_near_init(&hierarchy->l1, geometry->caches[first]);
    glh_far_init(&hierarchy->l2, geometry->caches[GLH_CACHE_L2]);
    glh_far_init(&hierarchy->l3, geometry->caches[GLH_CACHE_L3]);
    glh_near_init(&hierarchy->tlb, geometry->caches[GLH_CACHE_TLB]);
}

void glh_hierarchy_destroy(struct glh_hierarchy *hierarchy)
{
    glh_near_destroy(&hierarchy->l1);
    glh_far_destroy(&hierarchy->l2);
    glh_far_destroy(&hierarchy->l3);
    glh_near_destroy(&hierarchy->tlb);
}

static bool hits(const struct glh_hierarchy *hierarchy, enum glh_sim_level level, uint64_t line,
                 struct glh_lookup lookup)
{
    if (hierarchy->observer)
        hierarchy->observer(hierarchy->observer_data, level, line, lookup);
    return lookup.hit;
}

static enum glh_sim_level fetch_line(struct glh_hierarchy *hierarchy, uint64_t line)
{
    if (hits(hierarchy, GLH_SIM_L1, line,
             glh_near_access(&hierarchy->l1, line, glh_tick(&hierarchy->clock))))
        return GLH_SIM_L1;
    uint64_t address = line << hierarchy->l1.layout.line_shift;
    line = address >> hierarchy->l2.layout.line_shift;
    if (hits(hierarchy, GLH_SIM_L2, line, glh_far_access(&hierarchy->l2, line)))
        return GLH_SIM_L2;
    line = address >> hierarchy->l3.layout.line_shift;
    if (hits(hierarchy, GLH_SIM_L3, line, glh_far_access(&hierarchy->l3, line)))
        return GLH_SIM_L3;
    return GLH_SIM_DRAM;
}

static inline bool misses_tlb(struct glh_hierarchy *hierarchy, uint64_t page)
{
    return !glh_near_access(&hierarchy->tlb, page, glh_tick(&hierarchy->clock)).hit;
}

struct glh_outcome glh_hierarchy_access(struct glh_hierarchy *hierarchy, uint64_t first,
                                        uint64_t last)
{
    struct glh_outcome outcome = {GLH_SIM_L1, false};
    if (!hierarchy->observer &&
        glh_hierarchy_try_hit(hierarchy, first, last, hierarchy->l1.layout.line_shift,
                              hierarchy->tlb.layout.line_shift, &hierarchy->clock))
        return outcome;
    unsigned shift = hierarchy->tlb.layout.line_shift;
    for (uint64_t page = first >> shift; page <= last >> shift; page++)
        outcome.tlb_miss |= misses_tlb(hierarchy, page);
    shift = hierarchy->l1.layout.line_shift;
    for (uint64_t line = first >> shift; line <= last >> shift; line++) {
        enum glh_sim_level level = fetch_line(hierarchy, line);
        outcome.level = level > outcome.level ? level : outcome.level;
    }
    outcome.age = hierarchy->l3.last_age;
    outcome.idle = hierarchy->l3.last_idle < UINT16_MAX ? hierarchy->l3.last_idle : UINT16_MAX;
    return outcome;
}

void glh_hierarchy_flush(struct glh_hierarchy *hierarchy)
{
    struct glh_waiting *misses = hierarchy->waiting;
    size_t count =
        glh_far_sift(&hierarchy->l2, misses, hierarchy->waiting_count, GLH_SIM_L2, &hierarchy->l3);
    count = glh_far_sift(&hierarchy->l3, misses, count, GLH_SIM_L3, NULL);
    for (size_t i = 0; i < count; i++)
        misses[i].levels[GLH_SIM_DRAM]++;
    hierarchy->waiting_count = 0;
}

bool glh_hierarchy_access_later(struct glh_hierarchy *hierarchy, uint64_t first, uint64_t last,
                                uint64_t levels[GLH_SIM_LEVELS])
{
    uint64_t line = first >> hierarchy->l1.layout.line_shift;
    if (line != last >> hierarchy->l1.layout.line_shift) {
        glh_hierarchy_flush(hierarchy);
        struct glh_outcome outcome = glh_hierarchy_access(hierarchy, first, last);
        levels[outcome.level]++;
        return outcome.tlb_miss;
    }
    if (glh_near_access(&hierarchy->l1, line, glh_tick(&hierarchy->clock)).hit) {
        levels[GLH_SIM_L1]++;
    } else {
        glh_far_prefetch(&hierarchy->l2, first >> hierarchy->l2.layout.line_shift);
        hierarchy->waiting[hierarchy->waiting_count++] = (struct glh_waiting){first, levels};
        if (hierarchy->waiting_count == GLH_MAX_WAITING)
            glh_hierarchy_flush(hierarchy);
    }
    return misses_tlb(hierarchy, first >> hierarchy->tlb.layout.line_shift);
}
