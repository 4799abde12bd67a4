#include "preload/heap/counters.h"

#include "preload/core/state.h"

enum { FILE_BYTES_PER_FURTHER_COUNTERS = 1024, MAX_FURTHER_COUNTERS = 1 << 16 };

GLH_HOT_DATA uint32_t glh_peak_epoch;

static struct glh_sparse by_number;
static uint32_t counters_total, further_counters;

void glh_counters_start(void)
{
    by_number = (struct glh_sparse){0};
    counters_total = further_counters = glh_peak_epoch = 0;
}

void glh_counters_note_peak(void)
{
    GLH_ADD(glh_output.writer.header->peak_epoch, 1);
    GLH_ADD(glh_peak_epoch, 1);
}

uint32_t glh_counters_total(void)
{
    return GLH_LOAD(counters_total);
}

const struct glh_owner_counters *glh_counters_at(uint32_t number)
{
    struct glh_owner_counters **entry = glh_sparse_find(&by_number, number, sizeof *entry);
    return entry ? GLH_LOAD(*entry) : NULL;
}

static struct glh_owner_counters *new_counters(const struct glh_context *context)
{
    struct glh_owner_counters empty = {context->id, GLH_LOAD(glh_peak_epoch)};
    struct glh_owner_counters *counters = glh_write(&glh_output.writer, GLH_CHUNK_COUNTERS, &empty);
    struct glh_owner_counters **entry =
        counters ? glh_sparse_make(&by_number, GLH_ADDRESS_BITS - 32, GLH_ADD(counters_total, 1),
                                   sizeof *entry)
                 : NULL;
    if (entry)
        GLH_STORE(*entry, counters);
    return counters;
}

struct glh_owner_counters *glh_make_own_counters(struct glh_thread_state *thread,
                                                 struct glh_context *context)
{
    struct glh_owner_counters *counters = glh_own_counters(thread, context->id);
    if (counters)
        return counters;
    uint64_t limit =
        GLH_MIN(glh_output.bytes / FILE_BYTES_PER_FURTHER_COUNTERS, MAX_FURTHER_COUNTERS);
    if (context->has_counters && !glh_next_id(&further_counters, (uint32_t)limit))
        return NULL;
    struct glh_owner_counters **place = GLH_PAGED_MAKE(thread->counters, context->id);
    if (!place)
        return NULL;
    context->has_counters = true;
    return *place = new_counters(context);
}

static struct glh_owner_counters *shared_counters(struct glh_context *context)
{
    struct glh_owner_counters *counters = GLH_LOAD(context->shared_counters);
    if (!counters) {
        counters = new_counters(context);
        GLH_STORE(context->shared_counters, counters);
    }
    return counters;
}

bool glh_counters_change(struct glh_thread_state *thread, uint32_t context_id, int64_t allocations,
                         int64_t bytes, int64_t frees, int64_t freed_bytes)
{
    struct glh_context *context = glh_context_with_id(context_id);
    if (!context || context->made_in != glh_process.generation)
        return false;
    struct glh_owner_counters *counters = thread ? glh_make_own_counters(thread, context) : NULL;
    if (!counters)
        counters = shared_counters(context);
    if (!counters)
        return false;
    glh_counters_keep_peak(counters);
    GLH_ADD(counters->allocations, (uint64_t)allocations);
    GLH_ADD(counters->frees, (uint64_t)frees);
    int64_t held = (int64_t)(GLH_ADD(counters->bytes, (uint64_t)bytes) -
                             GLH_ADD(counters->freed_bytes, (uint64_t)freed_bytes));
    counters->most_bytes = (uint64_t)GLH_MAX(held, (int64_t)counters->most_bytes);
    counters->largest_block =
        (uint64_t)GLH_MAX(bytes / GLH_MAX(allocations, 1), (int64_t)counters->largest_block);
    return true;
}
