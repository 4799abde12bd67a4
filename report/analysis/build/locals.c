/* A simulation counts each instruction's accesses to the stack exactly. Its samples tell which
 * locals those were: nearly always just one. */
#include "format/tables.h"
#include "report/analysis/build/builder.h"

struct glh_local_share {
    glh_object *object;
    uint64_t weights[GLH_SIM_LEVELS];
    struct glh_local_share *next;
};

void glh_part_note_local(struct glh_part *part, const struct glh_sample *sample, glh_object *local)
{
    struct glh_local_share **link = glh_index_get(part->locals, GLH_KEY(sample->instruction));
    while (*link && (*link)->object != local)
        link = &(*link)->next;
    if (!*link)
        *link = GLH_PROFILE_NEW(part->profile, struct glh_local_share);
    enum glh_level level = glh_data_source_decode(sample->data_source).level;
    (*link)->object = local;
    (*link)->weights[level == GLH_LEVEL_L1   ? GLH_SIM_L1
                     : level == GLH_LEVEL_L2 ? GLH_SIM_L2
                     : level == GLH_LEVEL_L3 ? GLH_SIM_L3
                                             : GLH_SIM_DRAM] += sample->period;
}

static uint64_t weight_before(const struct glh_local_share *share,
                              const struct glh_local_share *end, unsigned levels)
{
    uint64_t weight = 0;
    for (; share != end; share = share->next)
        for (unsigned level = 0; level < GLH_SIM_LEVELS; level++)
            weight += levels >> level & 1 ? share->weights[level] : 0;
    return weight;
}

glh_object *glh_part_local(struct glh_part *part, uint64_t instruction, unsigned number,
                           unsigned levels, uint64_t *count)
{
    struct glh_local_share **first = glh_index_find(part->locals, GLH_KEY(instruction));
    if (!first)
        return number ? NULL : glh_part_object(part, GLH_TARGET_STACK, 0, 0);
    const struct glh_local_share *share = *first;
    for (; share && number; number--)
        share = share->next;
    if (!share)
        return NULL;
    levels = weight_before(*first, NULL, levels) ? levels : UINT_MAX;
    uint64_t whole = MAX(weight_before(*first, NULL, levels), 1);
    unsigned __int128 total = *count;
    *count = (uint64_t)(total * weight_before(*first, share->next, levels) / whole -
                        total * weight_before(*first, share, levels) / whole);
    return share->object;
}
