#include "preload/sample/frames.h"

enum { MOST_NEWER_FRAMES = 256 };

struct glh_walk glh_sample_walk(const struct glh_raw_sample *raw)
{
    return (struct glh_walk){.registers = glh_interrupted_registers(raw->registers),
                             .window = &glh_self->handler_window,
                             .copy = raw->stack};
}

static bool step(struct glh_walk *walk)
{
    const struct glh_rule *rule = glh_rule_for(walk->registers.pc);
    return rule && glh_walk_step(walk, rule);
}

/* A frame with the same two ends is taken for the same frame. */
static bool rejoin_stack(struct glh_walk *walk, const struct glh_rule *rule,
                         struct glh_registers now)
{
    struct glh_walk live = {.registers = now, .window = walk->window};
    for (int i = 0; i < MOST_NEWER_FRAMES && live.registers.sp < walk->registers.sp; i++) {
        if (!step(&live))
            return false;
    }
    if (live.registers.sp != walk->registers.sp || !step(&live) ||
        live.registers.sp != glh_frame_end(walk, rule))
        return false;
    *walk = live;
    return true;
}

bool glh_sample_walk_step(struct glh_walk *walk, const struct glh_rule *rule,
                          const struct glh_sampled_thread *sampled)
{
    return glh_walk_step(walk, rule) ||
           (walk->copy && sampled->now.sp && rejoin_stack(walk, rule, sampled->now));
}
