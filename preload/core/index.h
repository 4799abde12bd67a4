/* A hash table from keys to ids, which starts small and grows. It has no lock, so an entry can be
 * missed or lost while another thread grows it: use it where a second id for a key does no harm. */
#pragma once
#include "preload/core/base.h"

enum { GLH_INDEX_ID_BITS = 23, GLH_INDEX_KEY_BITS = 64 - GLH_INDEX_ID_BITS };

struct glh_index {
    uintptr_t table; /* its address, plus how often it has doubled */
    uint32_t used;
};

/* 0 if there is none. Only a key's low GLH_INDEX_KEY_BITS count. */
uint32_t glh_index_find(const struct glh_index *index, uint64_t key);

void glh_index_prefetch(const struct glh_index *index, uint64_t key);

/* False if it is full and cannot grow. Ask before making an id, which would be made again and again
 * if it could not be found. */
bool glh_index_has_room(struct glh_index *index);

/* Adds or replaces the key's id. */
void glh_index_put(struct glh_index *index, uint64_t key, uint32_t id);
