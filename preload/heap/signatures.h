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
    bool is_retired; /* while some of its code is unloaded */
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
                                               const struct glh_stack_window *window);

/* Adds the word at `slot`, unless that is 0. */
void glh_draft_add(struct glh_draft_signature *draft, const struct glh_hook_frame *call,
                   uintptr_t slot, bool is_pointer, struct glh_stack_node *inner);

/* Caches a complete signature, once its stack has been unwound WALKS_BEFORE_CACHING times. */
void glh_signature_offer(const struct glh_draft_signature *draft, struct glh_context *context);

/* Retires the signatures through unloaded modules, and restores those whose modules are back. */
void glh_signatures_review(void);
