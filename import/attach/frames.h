/* A sampled thread of another process: its code, its memory and its call stack. */
#pragma once
#include "import/attach/space.h"
#include "sampler/code.h"
#include "sampler/saved_state.h"

struct glh_outside_thread {
    glh_space *space;
    pid_t pid;
    struct glh_saved_state state;
};

/* For the sampler's address recovery. It borrows `thread`. */
struct glh_other_process glh_reach_thread(struct glh_outside_thread *thread);

struct glh_outside_frame {
    uint64_t address; /* as a glh_frame has it */
    uint64_t sp;      /* which is the CFA of the frame before */
};

/* Fills `frames` from the sampled one outwards, and returns their count. The walk leaves the copy
 * of the stack only up to `reach`, since what lies beyond it is read late. */
size_t glh_unwind_thread(struct glh_outside_thread *thread, uint64_t reach,
                         struct glh_outside_frame *frames, size_t most);

/* Whether the address is in malloc, free or one of their relatives. */
bool glh_is_in_allocator(const glh_space *space, uint64_t address);
