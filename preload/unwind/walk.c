#include "preload/unwind/walk.h"

#include "preload/core/system.h"

enum { FARTHEST_REACH = 2 << 20 };

extern void *__libc_stack_end;

struct glh_stack_window glh_own_stack_window(size_t bytes)
{
    bool is_first = GLH_SYSCALL(__NR_gettid) == GLH_SYSCALL(__NR_getpid);
    uintptr_t page = glh_page_down(is_first ? (uintptr_t)__libc_stack_end : glh_thread_pointer());
    /* The thread's descriptor, at the top, may reach into the next page. */
    uintptr_t floor = bytes ? glh_page_up(page + 2 * glh_page_bytes() - bytes) : 0;
    return (struct glh_stack_window){page, page + glh_page_bytes(), floor};
}

static bool probe(struct glh_walk *walk, uintptr_t page)
{
    struct glh_stack_window *own = walk->window;
    while (page >= own->floor && page < own->low && own->low - page < FARTHEST_REACH &&
           glh_can_read(own->low - glh_page_bytes()))
        own->low -= glh_page_bytes();
    if (glh_window_holds(own, page))
        return true;
    if (!glh_can_read(page))
        return false;
    walk->other = (struct glh_stack_window){page == walk->other.high ? walk->other.low : page,
                                            page + glh_page_bytes()};
    return true;
}

bool glh_walk_can_read(struct glh_walk *walk, uintptr_t address)
{
    return GLH_LIKELY(glh_window_holds(walk->window, address)) ||
           glh_window_holds(&walk->other, address) || probe(walk, glh_page_down(address));
}

static bool read_slot(struct glh_walk *walk, uintptr_t slot, uintptr_t *value)
{
    if (GLH_UNLIKELY(walk->copy))
        return glh_stack_copy_read(walk->copy, slot, sizeof *value, value);
    if (slot % sizeof *value || !glh_walk_can_read(walk, slot))
        return false;
    *value = *(const uintptr_t *)slot;
    return true;
}

static uintptr_t address_of(struct glh_frame_address place, const struct glh_registers *now,
                            uintptr_t cfa)
{
    uintptr_t base = place.base == GLH_BASE_SP   ? now->sp
                     : place.base == GLH_BASE_FP ? now->fp
                                                 : cfa;
    return base + (uintptr_t)(intptr_t)place.offset;
}

uintptr_t glh_frame_end(const struct glh_walk *walk, const struct glh_rule *rule)
{
    bool is_computed = rule->cfa.base != GLH_BASE_NONE && !rule->cfa_is_stored;
    return is_computed ? address_of(rule->cfa, &walk->registers, 0) : 0;
}

bool glh_walk_step(struct glh_walk *walk, const struct glh_rule *rule)
{
    if (rule->cfa.base == GLH_BASE_NONE)
        return false;
    const struct glh_registers *now = &walk->registers;
    struct glh_registers caller = {.sp = address_of(rule->cfa, now, 0), .fp = now->fp};
    walk->fp_slot = rule->cfa.base == GLH_BASE_FP ? walk->saved_fp_slot : 0;
    walk->cfa_slot = rule->cfa_is_stored ? caller.sp : 0;
    if (walk->cfa_slot && !read_slot(walk, walk->cfa_slot, &caller.sp))
        return false;
    /* Only a signal's frame can lead to another stack. */
    if (caller.sp <= now->sp && !glh_rule_is_signal(rule))
        return false;
    bool is_stored = rule->return_address.base != GLH_BASE_NONE;
    walk->pc_slot = is_stored ? address_of(rule->return_address, now, caller.sp) : 0;
    caller.pc = glh_link_register(now);
    if (is_stored ? !read_slot(walk, walk->pc_slot, &caller.pc) : !caller.pc)
        return false;
    if (rule->fp.base != GLH_BASE_NONE) {
        walk->saved_fp_slot = address_of(rule->fp, now, caller.sp);
        /* A slot below the stack pointer has been popped, and is in no copy. */
        bool is_popped = walk->copy && walk->saved_fp_slot < now->sp;
        if (!is_popped && !read_slot(walk, walk->saved_fp_slot, &caller.fp))
            return false;
    }
    caller.pc += glh_rule_is_signal(rule);
    walk->registers = caller;
    return true;
}
