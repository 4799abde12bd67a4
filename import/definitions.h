/* Writes what samples refer to, each thing when a sample first needs it. An id of 0 means that
 * there was no room. */
#pragma once
#include <glib.h>

#include "format/writer.h"

typedef struct glh_definitions glh_definitions;

glh_definitions *glh_definitions_new(struct glh_writer *writer);
void glh_definitions_free(glh_definitions *definitions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_definitions, glh_definitions_free)

/* Sets the module's id and path, unless it has them. */
uint32_t glh_define_module(glh_definitions *definitions, struct glh_module *module,
                           const char *path);

/* `frame` has no id. Returns its id, or else `frame.inner`. */
uint32_t glh_define_frame(glh_definitions *definitions, struct glh_frame frame);

void glh_define_thread(glh_definitions *definitions, uint32_t tid, const char *name);

/* Makes a mapping the sample's target. Mappings with one name are one object. */
void glh_define_mapping(glh_definitions *definitions, const char *name, uint64_t start,
                        uint64_t bytes, struct glh_sample *sample);

struct glh_definition {
    const char *key, *text;
    uint64_t number;
};

/* Leaves out those with no text and no number. */
void glh_define_metadata(glh_definitions *definitions, const struct glh_definition *entries,
                         size_t count);
