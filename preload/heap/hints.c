#include "preload/heap/hints.h"

/* One allocation in this many moves its hint to the first place, so the busiest is mostly there. */
enum { PROMOTION_INTERVAL = 256 };

static uint64_t difference_of(const struct glh_hints *hints, size_t index,
                              const struct glh_call *call, enum glh_origin origin)
{
    const struct glh_hint *hint = &hints->hints[index];
    uint64_t difference = glh_group_difference(&hint->first, call);
    for (unsigned i = 0; !difference && i < hint->further_groups; i++)
        difference = glh_group_difference(&hints->further[index][i], call);
    return difference || hint->origin == origin ? difference : origin;
}

/* Where the stack's hint is, or else where it belongs. */
static size_t place_of(const struct glh_hints *hints, const struct glh_call *call,
                       enum glh_origin origin, bool *is_there)
{
    uint64_t key = glh_first_hint_key(call);
    for (unsigned turn = 1;; turn++) {
        size_t index = glh_hint_index(key);
        bool is_akin = hints->hints[index].call == call;
        uint64_t difference = is_akin ? difference_of(hints, index, call, origin) : 1;
        *is_there = !difference;
        /* A stranger in the first place gets a second chance, or two busy stacks would thrash. */
        if (*is_there || turn == GLH_HINT_TURNS || !hints->hints[index].call ||
            (!is_akin && turn > 1))
            return index;
        key = glh_mix(key ^ key >> 32 ^ difference);
    }
}

struct glh_hint *glh_hint_search(struct glh_hints *hints, const struct glh_call *call,
                                 enum glh_origin origin)
{
    bool is_there;
    size_t index = place_of(hints, call, origin, &is_there);
    if (!is_there)
        return NULL;
    struct glh_hint *first = &hints->hints[glh_hint_index(glh_first_hint_key(call))];
    struct glh_hint *hint = &hints->hints[index];
    if (hint != first && hint->tally->allocations % PROMOTION_INTERVAL == 0)
        first->call = NULL;
    return hint;
}

void glh_hint_add(struct glh_hints *hints, const struct glh_call *call, const struct glh_path *path,
                  struct glh_tally *tally, enum glh_origin origin)
{
    unsigned groups = (path->count + GLH_GROUP_CHECKS - 1) / GLH_GROUP_CHECKS;
    if (groups > 1 + GLH_FURTHER_GROUPS || path->span / sizeof(uintptr_t) > UINT16_MAX)
        return;
    bool is_there;
    size_t index = place_of(hints, call, origin, &is_there);
    struct glh_hint *hint = &hints->hints[index];
    for (unsigned number = 0, done = 0; number < groups; number++) {
        struct glh_check_group *group = number ? &hints->further[index][number - 1] : &hint->first;
        /* The last check fills the group. */
        for (unsigned i = 0; i < GLH_GROUP_CHECKS; i++, done++) {
            const struct glh_check *check = &path->checks[GLH_MIN(done, path->count - 1U)];
            group->halves[i] = (uint32_t)glh_checked_word(check, call);
            group->words[i] = (uint16_t)(check->offset / sizeof(uintptr_t));
        }
    }
    hint->tally = tally;
    hint->owner = tally->owner;
    hint->origin = origin;
    hint->plain_origin = groups == 1 ? origin : 0;
    hint->further_groups = (uint8_t)(groups - 1);
    GLH_STORE(hint->call, call);
}

void glh_hints_forget(struct glh_hints *hints)
{
    for (size_t i = 0; i < GLH_COUNT_OF(hints->hints); i++)
        if (GLH_LOAD(hints->hints[i].call))
            GLH_STORE(hints->hints[i].call, NULL);
}
