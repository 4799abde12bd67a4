#include "preload/heap/stack_cache.h"

#include "preload/core/thread_state.h"
#include "preload/unwind/rules.h"

/* Where the stack's entry is, or else where it belongs. */
static size_t place_of(const struct glh_stack_cache *cache, const struct glh_hook_frame *call,
                       uint64_t key)
{
    uint32_t hash = glh_stack_cache_hash(call, key & GLH_KEY_SHORT);
    for (unsigned probe = 1;; probe++) {
        size_t index = glh_stack_cache_index(hash);
        const struct glh_cache_entry *entry = &cache->entries[index];
        bool has_same_frame =
            entry->key == key && entry->return_half == (uint32_t)call->return_address;
        uint64_t difference =
            has_same_frame ? glh_entry_difference(cache, entry, call, key & GLH_KEY_SHORT) : 1;
        /* Another frame's entry in the first place is spared, or two busy stacks would thrash. */
        bool is_void = (entry->key ^ key) >= GLH_KEY_EPOCH;
        if (!difference || probe == GLH_CACHE_PROBES || is_void || (!has_same_frame && probe > 1))
            return index;
        hash = glh_stack_cache_rehash(hash, difference);
    }
}

void glh_stack_cache_add(struct glh_stack_cache *cache, const struct glh_hook_frame *call,
                         uint64_t key, const struct glh_trace *trace, uint32_t context,
                         struct glh_owner_counters *counters)
{
    /* The first check is of the return address. The last one fills what is left. */
    uint32_t count = trace->check_count;
    unsigned plain = key & GLH_KEY_SHORT ? GLH_GROUP_CHECKS : GLH_PLAIN_CHECKS;
    unsigned groups = (GLH_MAX(count - 1, plain) + GLH_GROUP_CHECKS - 1) / GLH_GROUP_CHECKS;
    unsigned most_groups = GLH_FIRST_GROUPS + (key & GLH_KEY_SHORT ? 0 : GLH_FURTHER_GROUPS);
    if (!trace->is_decisive || groups > most_groups)
        return;
    size_t index = place_of(cache, call, key);
    struct glh_cache_entry *entry = &cache->entries[index];
    entry->key = 0;
    for (unsigned number = 0, done = 1; number < groups; number++) {
        struct glh_check_group *group = number < GLH_FIRST_GROUPS
                                            ? &entry->first[number]
                                            : &cache->further[index][number - GLH_FIRST_GROUPS];
        for (unsigned i = 0; i < GLH_GROUP_CHECKS; i++, done++) {
            uint32_t word = trace->checks[GLH_MIN(done, count - 1)];
            group->halves[i] = (uint32_t)((const uintptr_t *)call)[word];
            group->words[i] = (uint16_t)word;
        }
    }
    entry->counters = counters;
    entry->context = context;
    entry->return_half = (uint32_t)call->return_address;
    entry->groups = count - 1 > plain ? (uint16_t)groups : 0;
    entry->usual_codes[0] = entry->usual_codes[1] = 0;
    GLH_STORE(entry->key, key);
}

void glh_stack_caches_forget(void)
{
    if (GLH_LOAD(glh_module_unloads))
        glh_forget_brief_rules();
    /* Epochs come round again, so now and then the entries must really go. 0 is never one. */
    uint64_t epoch = GLH_LOAD(glh_process.cache_epoch), next;
    do
        next = epoch + GLH_KEY_EPOCH ?: GLH_KEY_EPOCH;
    while (!GLH_SWAP_IF(glh_process.cache_epoch, &epoch, next));
    glh_choose_fast_path();
    if (next % (32 * GLH_KEY_EPOCH) != GLH_KEY_EPOCH)
        return;
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads) {
        for (size_t i = 0; i < GLH_COUNT_OF(thread->stack_cache.entries); i++)
            if (GLH_PEEK(thread->stack_cache.entries[i].key))
                GLH_STORE(thread->stack_cache.entries[i].key, 0);
    }
}
