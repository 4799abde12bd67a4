/* The address space of another process, and its binaries. It is read from /proc, and the code from
 * the files, which needs no right to trace the process. */
#pragma once
#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include "format/recording.h"

struct glh_loaded_binary {
    struct glh_module record; /* its id and path are the recorder's to set */
    const char *path;         /* as the process sees it; interned */
    const char *link;         /* reaches the very file for as long as we run; interned */
    Dwfl_Module *module;      /* NULL if the file cannot be read */
    uint64_t inode;
};

struct glh_live_mapping {
    uint64_t start, end, file_offset;
    uint64_t device, inode;
    const char *name; /* a path, a name such as "[heap]", or ""; interned */
    bool is_code, is_shared;
};

typedef struct glh_space glh_space;

glh_space *glh_space_new(pid_t pid);
void glh_space_free(glh_space *space);

/* Reads the mappings again. Keeps the old ones if the process is gone, or has called exec. */
void glh_space_refresh(glh_space *space);

/* These may give NULL. A binary includes its data and its bss. */
const struct glh_live_mapping *glh_space_mapping_at(const glh_space *space, uint64_t address);
struct glh_loaded_binary *glh_space_binary_at(const glh_space *space, uint64_t address);
struct glh_loaded_binary *glh_space_program(const glh_space *space);

Dwfl *glh_space_modules(const glh_space *space);
