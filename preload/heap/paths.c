#include "preload/heap/paths.h"

#include "preload/core/memory.h"
#include "preload/heap/owners.h"
#include "preload/thread.h"

enum { WALKS_BEFORE_A_PATH = 1 };

/* The index of the first check from `at` on that fails or lies past `reach`, or the count. */
static uint32_t first_failure(const struct glh_path *path, const struct glh_call *call,
                              uintptr_t reach, uint32_t at)
{
    for (const struct glh_check *check = path->checks + at; at < path->count; at++, check++)
        if (check->offset >= reach || glh_checked_word(check, call) !=
                                          check->value + (check->is_pointer ? (uintptr_t)call : 0))
            break;
    return at;
}

const struct glh_path *glh_path_find(const struct glh_call *call, const struct glh_window *window)
{
    if ((uintptr_t)call < window->low || (uintptr_t)call >= window->high)
        return NULL;
    uintptr_t reach = window->high - (uintptr_t)call;
    const struct glh_node *node = glh_node_find(NULL, call->return_address);
    /* Where the stack leaves a path, go on along one that has the frame found there. */
    for (uint32_t known = 0;;) {
        const struct glh_path *path = node ? GLH_LOAD(node->path) : NULL;
        if (!path || path->is_retired)
            return NULL;
        uint32_t at = first_failure(path, call, reach, known);
        if (at == path->count)
            return path;
        const struct glh_check *failed = &path->checks[at];
        if (at == known || failed->is_pointer || failed->offset >= reach)
            return NULL;
        node = glh_node_find(path->inner_frames[at], glh_checked_word(failed, call));
        known = at;
    }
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

static bool has_unloaded_code(const struct glh_node *stack)
{
    while (stack && !stack->rule->module->unloaded)
        stack = stack->inner;
    return stack;
}

static struct glh_path *path_along(const struct glh_trail *trail, struct glh_known_owner *owner)
{
    struct glh_path *path = glh_allocate(
        sizeof *path + trail->count * (sizeof *path->checks + sizeof *path->inner_frames));
    if (!path)
        return NULL;
    struct glh_node **inner_frames = (struct glh_node **)(path->checks + trail->count);
    *path = (struct glh_path){
        .count = (uint16_t)trail->count, .owner = owner, .inner_frames = inner_frames};
    for (uint32_t i = 0; i < trail->count; i++) {
        path->checks[i] = trail->checks[i];
        path->span = GLH_MAX(path->span, trail->checks[i].offset);
        inner_frames[i] = trail->inner_frames[i];
    }
    return path;
}

void glh_path_offer(const struct glh_trail *trail, struct glh_known_owner *owner)
{
    /* Most stacks are seen once only, and are not worth the memory. */
    if (!trail->is_whole || (owner->walks < WALKS_BEFORE_A_PATH && ++owner->walks))
        return;
    if (!owner->path)
        GLH_STORE(owner->path, path_along(trail, owner));
    for (struct glh_node *node = owner->stack; node && owner->path; node = node->inner)
        if (!node->path || node->path->is_retired)
            GLH_STORE(node->path, owner->path);
}

void glh_paths_review(void)
{
    for (uint32_t id = glh_last_owner_id(); id > 0; id--) {
        const struct glh_known_owner *owner = glh_owner_with_id(id);
        struct glh_path *path = owner ? (struct glh_path *)GLH_LOAD(owner->path) : NULL;
        if (path)
            GLH_STORE(path->is_retired, has_unloaded_code(owner->stack));
    }
    GLH_EACH_LINKED (struct glh_thread_state, thread, &glh_threads)
        glh_hints_forget(&thread->hints);
}
