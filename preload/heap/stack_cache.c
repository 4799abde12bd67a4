#include "preload/heap/stack_cache.h"

#include "preload/core/thread_state.h"
#include "preload/unwind/rules.h"

enum { LEAST_ENTRIES = 64, PATIENCE = 4096 };

/* Where the stack's entry is, or else where it belongs. */
static struct glh_cache_entry *place_of(struct glh_stack_cache *cache,
                                        const struct glh_hook_frame *call, uint64_t key)
{
    uint32_t hash = glh_stack_cache_hash(call, key & GLH_KEY_SHORT);
    for (unsigned probe = 1;; probe++) {
        struct glh_cache_entry *entry = glh_stack_cache_entry(cache, hash);
        bool has_same_frame =
            entry->key == key && entry->return_half == (uint32_t)call->return_address;
        uint64_t difference =
            has_same_frame ? glh_entry_difference(entry, call, key & GLH_KEY_SHORT) : 1;
        /* Another frame's entry in the first place is spared, or two busy stacks would thrash. */
        bool is_void = (entry->key ^ key) >= GLH_KEY_EPOCH || entry->patience <= 0;
        if (!difference || probe == GLH_CACHE_PROBES || is_void || (!has_same_frame && probe > 1))
            return entry;
        hash = glh_stack_cache_rehash(hash, difference);
    }
}

/* Half of the entries are then in the wrong place, and are added again as they are missed. */
static void make_room(struct glh_stack_cache *cache)
{
    size_t count = cache->mask / sizeof *cache->entries + 1;
    if (count == GLH_COUNT_OF(cache->entries) || ++cache->additions < count)
        return;
    cache->mask = (uint32_t)((GLH_MAX(2 * count, LEAST_ENTRIES) - 1) * sizeof *cache->entries);
    cache->additions = 0;
}

/* Fills groups with the trace's checks from number `first` on. The last one fills what is left. */
static void fill(struct glh_check_group *groups, unsigned count, const struct glh_hook_frame *call,
                 const struct glh_trace *trace, unsigned first)
{
    for (struct glh_check_group *group = groups; group < groups + count; group++) {
        struct glh_check_group filled = {0};
#pragma GCC unroll 4
        for (unsigned i = 0; i < GLH_GROUP_CHECKS; i++, first++) {
            uint64_t word = trace->checks[GLH_MIN(first, trace->check_count - 1)];
            filled.words |= word << i * 16;
            filled.halves[i / 2] |= (uint64_t)(uint32_t)((const uintptr_t *)call)[word]
                                    << i % 2 * 32;
        }
        *group = filled;
    }
}

void glh_stack_cache_add(struct glh_stack_cache *cache, const struct glh_hook_frame *call,
                         uint64_t key, const struct glh_trace *trace, uint32_t context)
{
    /* The first check is of the return address. A short stack has room in its own entry. */
    bool is_short = key & GLH_KEY_SHORT;
    unsigned done = 1 + glh_plain_checks(is_short), first_groups = is_short ? 1 : GLH_FIRST_GROUPS;
    unsigned groups =
        (GLH_MAX(trace->check_count, done) - done + GLH_GROUP_CHECKS - 1) / GLH_GROUP_CHECKS;
    if (!trace->is_decisive || groups > (is_short ? GLH_FIRST_GROUPS - 1 : GLH_FURTHER_GROUPS))
        return;
    make_room(cache);
    struct glh_cache_entry *entry = place_of(cache, call, key);
    struct glh_check_group *further =
        is_short ? &entry->first[1] : cache->further[entry - cache->entries];
    entry->key = 0;
    fill(entry->first, first_groups, call, trace, 1);
    fill(further, groups, call, trace, done);
    entry->further = groups ? further : NULL;
    entry->further_groups = groups;
    entry->patience = PATIENCE;
    entry->tag = glh_tag_of(context, 0, 0);
    entry->return_half = (uint32_t)call->return_address;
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
