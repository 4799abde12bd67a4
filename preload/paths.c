#include "preload/paths.h"

#include "preload/memory.h"
#include "preload/owners.h"

enum { WALKS_BEFORE_A_PATH = 8 };

static const uint64_t out_of_reach = 1ULL << 62;

const struct glh_path *glh_path_find(const struct glh_path *guess, const struct glh_call *call,
                                     const struct glh_window *window)
{
    const struct glh_path *path = guess;
    if (!path || !glh_path_is_readable(path, call, window)) {
        const struct glh_node *innermost = glh_node_find(NULL, call->return_address);
        path = innermost ? GLH_LOAD(innermost->path) : NULL;
    }
    /* Where the stack leaves a path, go on along one that has the frame found there. */
    for (uint32_t matched = 0, turns = 0; path && glh_path_is_readable(path, call, window);
         turns++) {
        uint32_t at = glh_path_mismatch(path, call, matched);
        if (at == path->count)
            return path;
        if (path->checks[at].is_pointer || (turns && at == matched))
            return NULL;
        const struct glh_node *node =
            glh_node_find(path->inner_frames[at], glh_checked_word(&path->checks[at], call));
        path = node ? GLH_LOAD(node->path) : NULL;
        matched = at;
    }
    return NULL;
}

void glh_trail_add(struct glh_trail *trail, const struct glh_call *call, uintptr_t slot,
                   bool is_pointer, struct glh_node *inner)
{
    if (!slot)
        return;
    uintptr_t offset = slot - (uintptr_t)call;
    trail->is_whole &= offset <= INT32_MAX && trail->count < GLH_MAX_CHECKS;
    if (!trail->is_whole)
        return;
    uintptr_t value = *(const uintptr_t *)slot - (is_pointer ? (uintptr_t)call : 0);
    trail->inner_frames[trail->count] = inner;
    trail->checks[trail->count++] = (struct glh_check){value, (uint32_t)offset, is_pointer};
}

static uint64_t span_of(const struct glh_path *path)
{
    for (const struct glh_node *node = path->owner->stack; node; node = node->inner)
        if (node->rule->module->unloaded)
            return out_of_reach;
    uint64_t span = 0;
    for (uint32_t i = 0; i < path->count; i++)
        span = GLH_MAX(span, path->checks[i].offset + sizeof(uintptr_t));
    return span;
}

static struct glh_path *path_along(const struct glh_trail *trail, struct glh_known_owner *owner)
{
    struct glh_path *path = glh_allocate(
        sizeof *path + trail->count * (sizeof *path->checks + sizeof *path->inner_frames));
    if (!path)
        return NULL;
    struct glh_node **inner_frames = (struct glh_node **)(path->checks + trail->count);
    *path = (struct glh_path){.count = trail->count,
                              .origin = owner->origin,
                              .owner = owner,
                              .inner_frames = inner_frames};
    for (uint32_t i = 0; i < trail->count; i++) {
        path->checks[i] = trail->checks[i];
        path->has_pointers |= trail->checks[i].is_pointer;
        inner_frames[i] = trail->inner_frames[i];
    }
    path->span = span_of(path);
    return path;
}

void glh_path_offer(const struct glh_trail *trail, struct glh_known_owner *owner)
{
    /* Most stacks are seen a few times only, and are not worth the memory. */
    if (!trail->is_whole || (owner->walks < WALKS_BEFORE_A_PATH && ++owner->walks))
        return;
    if (!owner->path)
        GLH_STORE(owner->path, path_along(trail, owner));
    for (struct glh_node *node = owner->stack; node && owner->path; node = node->inner)
        if (!node->path || node->path->span == out_of_reach)
            GLH_STORE(node->path, owner->path);
}

void glh_paths_review(void)
{
    for (uint32_t id = glh_last_owner_id(); id > 0; id--) {
        const struct glh_known_owner *owner = glh_owner_with_id(id);
        struct glh_path *path = owner ? (struct glh_path *)GLH_LOAD(owner->path) : NULL;
        if (path)
            GLH_STORE(path->span, span_of(path));
    }
}
