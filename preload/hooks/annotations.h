/* What the program has told us through glheap.h, for the whole process. */
#pragma once
#include "preload/heap/names.h"

extern GLH_PRIVATE struct glh_annotations {
    struct glh_name *phase;
    bool paused;
} glh_annotations;

/* Tells the simulator the phase's string, which is another in each recording. */
void glh_announce_phase(void);
