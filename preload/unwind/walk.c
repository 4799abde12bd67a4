#include "preload/unwind/walk.h"

#include "preload/core/system.h"

enum { FARTHEST_REACH = 64 * GLH_PAGE };

static bool are_readable(uintptr_t low, uintptr_t high)
{
    for (; low < high; low += GLH_PAGE)
        if (!glh_can_read(low))
            return false;
    return true;
}

bool glh_window_admit(struct glh_window *window, uintptr_t address)
{
    if (address >= window->low && address < window->high)
        return true;
    uintptr_t page = address & -(uintptr_t)GLH_PAGE, end = page + GLH_PAGE;
    if (page - window->high < FARTHEST_REACH && are_readable(window->high, end))
        window->high = end;
    else if (window->low - page < FARTHEST_REACH && are_readable(page, window->low))
        window->low = page;
    else if (glh_can_read(page))
        *window = (struct glh_window){page, end};
    else
        return false;
    return true;
}

static bool read_slot(struct glh_window *window, uintptr_t slot, uintptr_t *value)
{
    if (slot % sizeof *value || !glh_window_admit(window, slot))
        return false;
    *value = *(const uintptr_t *)slot;
    return true;
}

static uintptr_t address_of(struct glh_place place, const struct glh_registers *now, uintptr_t cfa)
{
    uintptr_t base = place.base == GLH_BASE_SP   ? now->sp
                     : place.base == GLH_BASE_BP ? now->bp
                                                 : cfa;
    return base + (uintptr_t)(intptr_t)place.offset;
}

bool glh_walk_step(struct glh_walk *walk, const struct glh_rule *rule)
{
    if (rule->cfa.base == GLH_BASE_NONE)
        return false;
    const struct glh_registers *now = &walk->registers;
    struct glh_registers caller = {.sp = address_of(rule->cfa, now, 0), .bp = now->bp};
    walk->bp_slot = rule->cfa.base == GLH_BASE_BP ? walk->saved_bp_slot : 0;
    walk->cfa_slot = rule->cfa_is_stored ? caller.sp : 0;
    if (walk->cfa_slot && !read_slot(walk->window, walk->cfa_slot, &caller.sp))
        return false;
    /* Only a signal's frame can lead to another stack. */
    if (caller.sp <= now->sp && !glh_rule_is_signal(rule))
        return false;
    walk->pc_slot = address_of(rule->return_address, now, caller.sp);
    if (!read_slot(walk->window, walk->pc_slot, &caller.pc))
        return false;
    if (rule->bp.base != GLH_BASE_NONE) {
        walk->saved_bp_slot = address_of(rule->bp, now, caller.sp);
        if (!read_slot(walk->window, walk->saved_bp_slot, &caller.bp))
            return false;
    }
    caller.pc += glh_rule_is_signal(rule);
    walk->registers = caller;
    return true;
}
