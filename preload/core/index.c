#include "preload/core/index.h"

#include <sys/mman.h>

#include "preload/core/memory.h"

enum { FIRST_BITS = 9, MOST_DOUBLINGS = 15 };

/* An entry is a key above an id, or 0. */
struct table {
    uint64_t *entries;
    unsigned bits;
};

static struct table table_at(uintptr_t word)
{
    return (struct table){(uint64_t *)(word & ~(uintptr_t)MOST_DOUBLINGS),
                          FIRST_BITS + (word & MOST_DOUBLINGS)};
}

static size_t size_of(struct table table)
{
    return table.entries ? (size_t)1 << table.bits : 0;
}

static size_t first_place(struct table table, uint64_t entry)
{
    return glh_mix(entry >> GLH_INDEX_ID_BITS) >> (64 - table.bits);
}

static bool have_one_key(uint64_t entry, uint64_t other)
{
    return !((entry ^ other) >> GLH_INDEX_ID_BITS);
}

uint32_t glh_index_find(const struct glh_index *index, uint64_t key)
{
    struct table table = table_at(GLH_LOAD(index->table));
    uint64_t wanted = key << GLH_INDEX_ID_BITS;
    size_t size = size_of(table), first = first_place(table, wanted);
    for (size_t i = first; i < first + size; i++) {
        uint64_t entry = GLH_LOAD(table.entries[i & (size - 1)]);
        if (have_one_key(entry, wanted) || !entry)
            return entry % (1 << GLH_INDEX_ID_BITS);
    }
    return 0;
}

void glh_index_prefetch(const struct glh_index *index, uint64_t key)
{
    struct table table = table_at(GLH_PEEK(index->table));
    if (table.entries)
        __builtin_prefetch(&table.entries[first_place(table, key << GLH_INDEX_ID_BITS)]);
}

/* True if the key is new. Nobody else has a table that is being filled. */
GLH_INLINE bool put(struct table table, uint64_t entry, bool is_shared)
{
    size_t size = size_of(table), first = first_place(table, entry);
    for (size_t i = first; i < first + size; i++) {
        uint64_t *place = &table.entries[i & (size - 1)], found = GLH_LOAD(*place);
        if (!found && is_shared && GLH_SWAP_IF(*place, &found, entry))
            return true;
        if (!found || have_one_key(found, entry)) {
            GLH_STORE(*place, entry);
            break;
        }
    }
    return false;
}

/* It stays mapped, since another thread may be reading it. */
static void give_back(struct table table)
{
    uintptr_t start = glh_page_up((uintptr_t)table.entries);
    uintptr_t end = glh_page_down((uintptr_t)(table.entries + size_of(table)));
    if (start < end)
        GLH_SYSCALL(__NR_madvise, start, end - start, MADV_DONTNEED);
}

static bool grow(struct glh_index *index, uintptr_t word)
{
    struct table old = table_at(word), table = {NULL, word ? old.bits + 1 : FIRST_BITS};
    if (table.bits > FIRST_BITS + MOST_DOUBLINGS ||
        !(table.entries = glh_allocate(sizeof(uint64_t) << table.bits)))
        return false;
    /* A page that is read before it is written faults twice. */
    for (size_t i = 0; i < size_of(table); i += GLH_SMALLEST_PAGE / sizeof(uint64_t))
        GLH_STORE(table.entries[i], 0);
    for (size_t i = 0; i < size_of(old); i++) {
        uint64_t entry = GLH_LOAD(old.entries[i]);
        if (entry)
            put(table, entry, false);
    }
    uintptr_t grown = (uintptr_t)table.entries + table.bits - FIRST_BITS;
    give_back(GLH_SWAP_IF(index->table, &word, grown) ? old : table);
    return true;
}

bool glh_index_has_room(struct glh_index *index)
{
    uintptr_t word = GLH_LOAD(index->table);
    return GLH_LOAD(index->used) < size_of(table_at(word)) / 8 * 7 || grow(index, word);
}

void glh_index_put(struct glh_index *index, uint64_t key, uint32_t id)
{
    uintptr_t word = GLH_LOAD(index->table);
    struct table table = table_at(word);
    /* One thread grows it early, so that the others need not wait or all do the same. */
    if (put(table, key << GLH_INDEX_ID_BITS | id, true) &&
        GLH_ADD(index->used, 1) == size_of(table) / 4 * 3)
        grow(index, word);
}
