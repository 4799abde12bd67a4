/* The process's mappings, as the kernel lists them. Each list is sorted. */
#pragma once
#include "preload/leak/spans.h"

struct glh_maps {
    struct glh_spans anonymous; /* readable, with no file, and neither of the last two below */
    struct glh_spans files;     /* writable, and no device's; shared memory too */
    struct glh_spans code;      /* executable files */
    struct glh_span first_stack;
    struct glh_span heap; /* that of brk */
};

bool glh_maps_read(struct glh_maps *maps);

typedef void glh_mapping_visitor(struct glh_span span, const char *rights, const char *name,
                                 void *context);

/* False if the list cannot be read. */
bool glh_maps_visit(glh_mapping_visitor *visit, void *context);
