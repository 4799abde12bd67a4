/* Recognises a call stack without walking it.
 *
 * A stack signature lists the stack words that one walk read, by their distance from the hook's
 * frame. If the same words are there again, so is the same stack. The loads are independent, unlike
 * a walk's, and are checked in the walk's order, so nothing is read that a walk would not read. */
#pragma once
#include "preload/unwind/walk.h"

struct glh_signature {
    uint32_t span; /* the largest offset */
    uint16_t count;
    bool has_pointers;
    uint32_t checked_at; /* glh_module_unloads when all its code was last seen to be loaded */
    struct glh_context *context;
    struct glh_stack_node *const
        *inner_frames; /* for each check, the stack that is known before it */
    struct glh_check checks[];
};

GLH_INLINE uintptr_t glh_checked_word(const struct glh_check *check,
                                      const struct glh_hook_frame *call)
{
    return *(const uintptr_t *)((const char *)call + check->offset);
}

/* The signature that the stack matches, or NULL if none is known. */
const struct glh_signature *glh_signature_find(const struct glh_hook_frame *call,
                                               struct glh_walk *walk);

/* Adds the word at `slot`, unless that is 0. */
GLH_INLINE void glh_draft_add(struct glh_draft_signature *draft, const struct glh_hook_frame *call,
                              uintptr_t slot, bool is_pointer, struct glh_stack_node *inner)
{
    if (!slot)
        return;
    uintptr_t offset = slot - (uintptr_t)call;
    draft->is_decisive &= offset <= INT32_MAX && draft->count < GLH_MAX_CHECKS;
    if (!draft->is_decisive)
        return;
    uintptr_t value = *(const uintptr_t *)slot - (is_pointer ? (uintptr_t)call : 0);
    draft->inner_frames[draft->count] = inner;
    draft->checks[draft->count++] = (struct glh_check){value, (uint32_t)offset, is_pointer};
}

/* Keeps a whole draft as the context's signature, unless it has one. */
void glh_signature_keep(const struct glh_draft_signature *draft, struct glh_context *context);
