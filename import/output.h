/* A recording that is built in memory and then saved whole. */
#pragma once
#include <glib.h>

#include "format/writer.h"

typedef struct glh_output {
    struct glh_writer writer;
    GRand *lanes; /* seeded alike each time, so that one input gives the same samples */
} glh_output;

/* Samples are thinned beyond `capacity` bytes. Memory is taken only as it is filled. */
glh_output *glh_output_new(uint64_t capacity);
void glh_output_free(glh_output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_output, glh_output_free)

bool glh_output_add_sample(glh_output *output, const struct glh_sample *sample);

/* Marks the recording as ended and returns its bytes, which `output` owns. */
GBytes *glh_output_finish(glh_output *output);
