#include "preload/heap/stack_cache.h"

/* One allocation in this many moves its entry to the first place, so the busiest is mostly there.
 */
enum { PROMOTION_INTERVAL = 256 };

static uint64_t difference_of(const struct glh_stack_cache *cache, size_t index,
                              const struct glh_hook_frame *call, enum glh_origin origin)
{
    const struct glh_cache_entry *entry = &cache->entries[index];
    uint64_t difference = glh_group_difference(&entry->first, call);
    for (unsigned i = 0; !difference && i < entry->further_groups; i++)
        difference = glh_group_difference(&cache->further[index][i], call);
    return difference || entry->origin == origin ? difference : origin;
}

/* Where the stack's entry is, or else where it belongs. */
static size_t place_of(const struct glh_stack_cache *cache, const struct glh_hook_frame *call,
                       enum glh_origin origin, bool *is_there)
{
    uint64_t key = glh_stack_cache_key(call);
    for (unsigned probe = 1;; probe++) {
        size_t index = glh_stack_cache_index(key);
        bool has_same_frame = cache->entries[index].call == call;
        uint64_t difference = has_same_frame ? difference_of(cache, index, call, origin) : 1;
        *is_there = !difference;
        /* Another frame's entry in the first place is spared, or two busy stacks would thrash. */
        if (*is_there || probe == GLH_CACHE_PROBES || !cache->entries[index].call ||
            (!has_same_frame && probe > 1))
            return index;
        key = glh_mix(key ^ key >> 32 ^ difference);
    }
}

struct glh_cache_entry *glh_stack_cache_search(struct glh_stack_cache *cache,
                                               const struct glh_hook_frame *call,
                                               enum glh_origin origin)
{
    bool is_there;
    size_t index = place_of(cache, call, origin, &is_there);
    if (!is_there)
        return NULL;
    struct glh_cache_entry *first =
        &cache->entries[glh_stack_cache_index(glh_stack_cache_key(call))];
    struct glh_cache_entry *entry = &cache->entries[index];
    if (entry != first && entry->counters->allocations % PROMOTION_INTERVAL == 0)
        first->call = NULL;
    return entry;
}

void glh_stack_cache_add(struct glh_stack_cache *cache, const struct glh_hook_frame *call,
                         const struct glh_signature *signature, struct glh_tally *counters,
                         enum glh_origin origin)
{
    unsigned groups = (signature->count + GLH_GROUP_CHECKS - 1) / GLH_GROUP_CHECKS;
    if (groups > 1 + GLH_FURTHER_GROUPS || signature->span / sizeof(uintptr_t) > UINT16_MAX)
        return;
    bool is_there;
    size_t index = place_of(cache, call, origin, &is_there);
    struct glh_cache_entry *entry = &cache->entries[index];
    for (unsigned number = 0, done = 0; number < groups; number++) {
        struct glh_check_group *group = number ? &cache->further[index][number - 1] : &entry->first;
        /* The last check fills the group. */
        for (unsigned i = 0; i < GLH_GROUP_CHECKS; i++, done++) {
            const struct glh_check *check =
                &signature->checks[GLH_MIN(done, signature->count - 1U)];
            group->halves[i] = (uint32_t)glh_checked_word(check, call);
            group->words[i] = (uint16_t)(check->offset / sizeof(uintptr_t));
        }
    }
    entry->counters = counters;
    entry->context = counters->owner;
    entry->origin = origin;
    entry->plain_origin = groups == 1 ? origin : 0;
    entry->further_groups = (uint8_t)(groups - 1);
    GLH_STORE(entry->call, call);
}

void glh_stack_cache_clear(struct glh_stack_cache *cache)
{
    for (size_t i = 0; i < GLH_COUNT_OF(cache->entries); i++)
        if (GLH_LOAD(cache->entries[i].call))
            GLH_STORE(cache->entries[i].call, NULL);
}
