#include "preload/unwind/walk.h"

#include "preload/core/system.h"

enum { FARTHEST_REACH = 256 * 1024 };

static bool are_readable(uintptr_t low, uintptr_t high)
{
    for (; low < high; low += glh_page_bytes())
        if (!glh_can_read(low))
            return false;
    return true;
}

bool glh_window_admit(struct glh_stack_window *window, uintptr_t address)
{
    if (address >= window->low && address < window->high)
        return true;
    uintptr_t page = glh_page_down(address), end = page + glh_page_bytes();
    if (page - window->high < FARTHEST_REACH && are_readable(window->high, end))
        window->high = end;
    else if (window->low - page < FARTHEST_REACH && are_readable(page, window->low))
        window->low = page;
    else if (glh_can_read(page))
        *window = (struct glh_stack_window){page, end};
    else
        return false;
    return true;
}

static bool read_slot(struct glh_stack_window *window, uintptr_t slot, uintptr_t *value)
{
    if (slot % sizeof *value || !glh_window_admit(window, slot))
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

bool glh_walk_step(struct glh_walk *walk, const struct glh_rule *rule)
{
    if (rule->cfa.base == GLH_BASE_NONE)
        return false;
    const struct glh_registers *now = &walk->registers;
    struct glh_registers caller = {.sp = address_of(rule->cfa, now, 0), .fp = now->fp};
    walk->fp_slot = rule->cfa.base == GLH_BASE_FP ? walk->saved_fp_slot : 0;
    walk->cfa_slot = rule->cfa_is_stored ? caller.sp : 0;
    if (walk->cfa_slot && !read_slot(walk->window, walk->cfa_slot, &caller.sp))
        return false;
    /* Only a signal's frame can lead to another stack. */
    if (caller.sp <= now->sp && !glh_rule_is_signal(rule))
        return false;
    bool is_stored = rule->return_address.base != GLH_BASE_NONE;
    walk->pc_slot = is_stored ? address_of(rule->return_address, now, caller.sp) : 0;
    caller.pc = glh_link_register(now);
    if (is_stored ? !read_slot(walk->window, walk->pc_slot, &caller.pc) : !caller.pc)
        return false;
    if (rule->fp.base != GLH_BASE_NONE) {
        walk->saved_fp_slot = address_of(rule->fp, now, caller.sp);
        if (!read_slot(walk->window, walk->saved_fp_slot, &caller.fp))
            return false;
    }
    caller.pc += glh_rule_is_signal(rule);
    walk->registers = caller;
    return true;
}
