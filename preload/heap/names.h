/* The names that a program gives to its blocks and phases. */
#pragma once
#include "preload/core/base.h"

enum { GLH_MAX_NAMES = 4096, GLH_MAX_NAME_BYTES = 255 };

struct glh_name {
    struct glh_link link;
    struct glh_context *pool_context;
    uint32_t string, written_in;
    char text[];
};

/* Longer text is cut. NULL, which is counted, if the table is full. */
struct glh_name *glh_name_for(const char *text, size_t length);

/* Its string in this process's recording; 0 for NULL. */
uint32_t glh_name_id(struct glh_name *name);

/* What the program has told us through glheap.h, for the whole process. */
extern GLH_PRIVATE struct glh_annotations {
    struct glh_name *phase;
    bool paused;
} glh_annotations;

/* Tells the simulator the phase's string, which is another in each recording. */
void glh_announce_phase(void);
