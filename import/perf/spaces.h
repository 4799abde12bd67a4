/* The address spaces of the recorded processes, as they stand at one record. */
#pragma once
#include "import/perf/header.h"

/* One load of a binary, which a process shares with its forks. */
struct glh_perf_module {
    struct glh_module record; /* its id and path are the importer's to set */
    char *path;
    bool at_hand;
    uint64_t code; /* an address in its executable mapping */
};

struct glh_perf_mapping {
    uint64_t start, end;            /* what is left of it, after later mappings took parts */
    uint64_t origin, bytes;         /* as it was made */
    const char *name;               /* a path, or one of the kernel's names such as "[heap]" */
    struct glh_perf_module *module; /* if it is code */
};

struct glh_perf_space {
    GTree *mappings;
    GPtrArray *modules; /* the program first */
    uint64_t samples;   /* the importer's count */
};

#define GLH_PERF_ANONYMOUS "//anon"

typedef struct glh_perf_spaces glh_perf_spaces;

/* Borrows `header`. See glh_perf_import for `written_ns`. */
glh_perf_spaces *glh_perf_spaces_new(const struct glh_perf_header *header, int64_t written_ns);
void glh_perf_spaces_free(glh_perf_spaces *spaces);

/* Takes note of a record of a mapping, a fork, an exec or a name, and ignores any other. */
void glh_perf_spaces_apply(glh_perf_spaces *spaces, const struct perf_event_header *record);

struct glh_perf_space *glh_perf_space_of(glh_perf_spaces *spaces, uint32_t pid);

/* These may give NULL. A module includes its data and its bss. */
const char *glh_perf_thread_name(const glh_perf_spaces *spaces, uint32_t tid);
const struct glh_perf_mapping *glh_perf_mapping_at(const struct glh_perf_space *space,
                                                   uint64_t address);
struct glh_perf_module *glh_perf_module_at(const struct glh_perf_space *space, uint64_t address);
