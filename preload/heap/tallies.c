#include "preload/heap/tallies.h"

#include "preload/process.h"

enum { FILE_BYTES_A_FURTHER_TALLY = 1024, MAX_FURTHER_TALLIES = 1 << 16 };

GLH_HOT_DATA uint32_t glh_peak_epoch;

static struct glh_sparse by_number;
static uint32_t tally_count, further_tallies;

void glh_tallies_start(void)
{
    by_number = (struct glh_sparse){0};
    tally_count = further_tallies = glh_peak_epoch = 0;
}

void glh_tallies_note_peak(void)
{
    GLH_ADD(glh_output.writer.header->peak_epoch, 1);
    GLH_ADD(glh_peak_epoch, 1);
}

uint32_t glh_tally_count(void)
{
    return GLH_LOAD(tally_count);
}

const struct glh_tally *glh_tally_at(uint32_t number)
{
    struct glh_tally **entry = glh_sparse_find(&by_number, number, sizeof *entry);
    return entry ? GLH_LOAD(*entry) : NULL;
}

static struct glh_tally *new_tally(const struct glh_known_owner *owner)
{
    struct glh_tally empty = {owner->id, GLH_LOAD(glh_peak_epoch)};
    struct glh_tally *tally = glh_write(&glh_output.writer, GLH_CHUNK_TALLIES, &empty);
    struct glh_tally **entry = tally ? glh_sparse_make(&by_number, GLH_ADDRESS_BITS - 32,
                                                       GLH_ADD(tally_count, 1), sizeof *entry)
                                     : NULL;
    if (entry)
        GLH_STORE(*entry, tally);
    return tally;
}

struct glh_tally *glh_make_own_tally(struct glh_thread_state *thread, struct glh_known_owner *owner)
{
    struct glh_tally *tally = glh_own_tally(thread, owner->id);
    if (tally)
        return tally;
    uint64_t limit = GLH_MIN(glh_output.bytes / FILE_BYTES_A_FURTHER_TALLY, MAX_FURTHER_TALLIES);
    if (owner->has_tally && !glh_next_id(&further_tallies, (uint32_t)limit))
        return NULL;
    struct glh_tally **page =
        glh_allocate_once((void **)&thread->tally_pages[owner->id >> GLH_TALLY_PAGE_BITS],
                          sizeof *page << GLH_TALLY_PAGE_BITS);
    if (!page)
        return NULL;
    owner->has_tally = true;
    return page[owner->id % (1 << GLH_TALLY_PAGE_BITS)] = new_tally(owner);
}

static struct glh_tally *shared_tally(struct glh_known_owner *owner)
{
    struct glh_tally *tally = GLH_LOAD(owner->shared_tally);
    if (!tally) {
        tally = new_tally(owner);
        GLH_STORE(owner->shared_tally, tally);
    }
    return tally;
}

bool glh_tally_change(struct glh_thread_state *thread, uint32_t owner_id, int64_t allocations,
                      int64_t bytes, int64_t frees, int64_t freed_bytes)
{
    struct glh_known_owner *owner = glh_owner_with_id(owner_id);
    if (!owner || owner->made_in != glh_process.generation)
        return false;
    struct glh_tally *tally = thread ? glh_make_own_tally(thread, owner) : NULL;
    if (!tally)
        tally = shared_tally(owner);
    if (!tally)
        return false;
    glh_tally_keep_peak(tally);
    GLH_ADD(tally->allocations, (uint64_t)allocations);
    GLH_ADD(tally->frees, (uint64_t)frees);
    int64_t held = (int64_t)(GLH_ADD(tally->bytes, (uint64_t)bytes) -
                             GLH_ADD(tally->freed_bytes, (uint64_t)freed_bytes));
    tally->most_bytes = (uint64_t)GLH_MAX(held, (int64_t)tally->most_bytes);
    tally->largest_block = (uint64_t)GLH_MAX(bytes, (int64_t)tally->largest_block);
    return true;
}
