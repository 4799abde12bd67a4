#include "preload/heap/tag_cache.h"

void glh_slot_settle(struct glh_tag_slot *held)
{
    struct glh_tag_slot slot = *held;
    held->allocations = held->frees = 0;
    uint64_t bytes = glh_tag_bytes(slot.tag);
    /* The frees go first, so that a batch of short lives makes no peak. */
    if (slot.frees > slot.allocations)
        glh_heap_shrink(glh_self, (slot.frees - slot.allocations) * bytes);
    glh_counters_remove_blocks(slot.counters, slot.frees, bytes);
    glh_counters_add_blocks(slot.counters, slot.allocations, bytes);
    if (slot.allocations > slot.frees)
        glh_heap_grow(glh_self, (slot.allocations - slot.frees) * bytes);
}

static void settle_if_due(struct glh_tag_slot *slot)
{
    if (slot->allocations || slot->frees)
        glh_slot_settle(slot);
}

void glh_tag_cache_settle(struct glh_thread_state *thread)
{
    for (size_t i = 0; glh_process.is_light && i < GLH_TAG_SLOTS; i++)
        settle_if_due(&thread->tag_cache.slots[i]);
}

void glh_tag_cache_add(struct glh_thread_state *thread, const struct glh_live_block *block,
                       struct glh_owner_counters *counters)
{
    const struct glh_blocks *heap = &glh_process.heap;
    if (!block->code || glh_code_bytes(block->code) > 2 ||
        !glh_come_near(heap, thread->near, glh_table_for(heap, block->bytes), block->start))
        return;
    struct glh_tag_cache *cache = &thread->tag_cache;
    size_t offset = glh_offset_for_code(block->code);
    struct glh_tag_slot *slot = glh_slot_at(cache, offset);
    settle_if_due(slot);
    *slot = (struct glh_tag_slot){counters, glh_tag_of(block->context, 0, block->bytes),
                                  (uint16_t)(block->code & ~1U)};
    *glh_slot_offset(cache, slot->tag) = (uint16_t)offset;
}
