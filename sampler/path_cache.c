#include <stdatomic.h>

#include "sampler/memory.h"
#include "sampler/path.h"

enum { SLOT_BITS = 11 };

/* Keys that no real flags are equal to. */
#define ANY_FLAGS UINT32_MAX
#define NOT_RUN_YET (UINT32_MAX - 1)

struct key {
    uint64_t interrupted;
    uint32_t flags;
    uint32_t epoch;
};

/* A reader that meets a writer, and a writer that meets another, go without the cache. */
static struct slot {
    atomic_uint version; /* odd while it is written */
    struct key key;
    struct glh_code_path path;
} slots[1 << SLOT_BITS];

/* Slots are filled in turn, so that a short run touches few of them. */
static atomic_ushort numbers[2 << SLOT_BITS];
static atomic_uint epoch, filled;

static atomic_ushort *number_of(struct key key)
{
    uint64_t mixed = (key.interrupted ^ (uint64_t)key.flags << 32) * 0x9e3779b97f4a7c15;
    return &numbers[mixed >> (63 - SLOT_BITS)];
}

static bool look_up(struct key key, struct glh_code_path *path)
{
    struct slot *slot = &slots[*number_of(key)];
    unsigned version = atomic_load_explicit(&slot->version, memory_order_acquire);
    struct key held = slot->key;
    *path = slot->path;
    atomic_thread_fence(memory_order_acquire);
    return version % 2 == 0 &&
           version == atomic_load_explicit(&slot->version, memory_order_relaxed) &&
           held.interrupted == key.interrupted && held.flags == key.flags &&
           held.epoch == key.epoch;
}

static void remember(struct key key, const struct glh_code_path *path)
{
    if (!path->code.in_module)
        return;
    unsigned short number = filled++ % (1 << SLOT_BITS);
    struct slot *slot = &slots[number];
    unsigned version = atomic_fetch_or(&slot->version, 1);
    if (version % 2)
        return;
    slot->key = key;
    slot->path = *path;
    atomic_store_explicit(&slot->version, version + 2, memory_order_release);
    *number_of(key) = number;
}

/* Code that is going to be decoded again may have been unmapped or protected since. */
static bool recall(struct key key, struct glh_code_path *path)
{
    return look_up(key, path) && (!path->access || path->mode.is_valid ||
                                  glh_is_readable(path->code.start + path->code.shift,
                                                  path->code.end - path->code.start));
}

struct glh_code_path glh_cached_path_to(uint64_t interrupted, uint64_t flags)
{
    struct key general = {interrupted, ANY_FLAGS, epoch};
    struct key particular = {interrupted, (uint32_t)flags, general.epoch};
    struct glh_code_path path;
    if (!recall(general, &path) && !recall(particular, &path)) {
        bool flags_matter;
        path = glh_path_to(interrupted, flags, &flags_matter);
        remember(flags_matter ? particular : general, &path);
    }
    return path;
}

struct glh_code_path glh_cached_path_at(uint64_t instruction)
{
    struct key key = {instruction, NOT_RUN_YET, epoch};
    struct glh_code_path path;
    if (!recall(key, &path)) {
        path = glh_path_at(instruction);
        remember(key, &path);
    }
    return path;
}

void glh_forget_paths(void)
{
    epoch++;
}
