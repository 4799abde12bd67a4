/* The insides of a symbolizer and its binaries, for this folder only. */
#pragma once
#include "report/symbols/binary/image.h"
#include "report/symbols/symbols.h"

struct glh_symbolizer {
    GHashTable *binaries;    /* by build ID, or else by path, size and time */
    GHashTable *types;       /* by a text that describes them fully */
    GHashTable *sources;     /* the lines of source files, by interned path */
    GHashTable *allocations; /* each distinct answer once */
    GHashTable *unnamed;     /* variables of no binary, by name */
    GPtrArray *kept;
};

enum glh_binary_state { GLH_UNOPENED, GLH_OPENED, GLH_MISSING, GLH_REBUILT };

/* Where a span of data lies: any other space is the frame at that code address. */
enum { GLH_SPACE_GLOBAL = 1, GLH_SPACE_THREAD };

struct glh_span {
    uint64_t space;
    int64_t start, end;
    const struct glh_variable *variable;
};

struct glh_binary {
    glh_symbolizer *symbolizer;
    const char *path, *name; /* interned */
    const char *spare_path;  /* beside the recording */
    struct glh_module identity;
    bool is_runtime; /* of C, C++ or Fortran */
    uint64_t built_ns;

    enum glh_binary_state state;
    struct glh_image image;
    struct glh_debug *debug;

    /* Answers, which are packed. */
    GHashTable *locations, *notes; /* by address */
    GTree *spans;

    /* Steps towards answers, by address. */
    GHashTable *listings, *calls, *receivers, *accesses;
};

/* Zeroed memory, and a copy, that live as long as the symbolizer. */
void *glh_keep_new(glh_symbolizer *symbolizer, size_t bytes);
void *glh_keep(glh_symbolizer *symbolizer, const void *data, size_t bytes);

const char *glh_intern(const char *format, ...) G_GNUC_PRINTF(1, 2);

glh_binary *glh_symbolizer_binary(glh_symbolizer *symbolizer, const char *path,
                                  const struct glh_module *identity, const char *recording_path);

/* These open the files on first use. The image is empty if they are gone. */
const struct glh_image *glh_binary_image(glh_binary *binary);
struct glh_debug *glh_binary_debug(glh_binary *binary); /* NULL with no DWARF */

/* The one type that equals `draft`, whose parts must have come from here. */
const struct glh_type *glh_type_intern(glh_symbolizer *symbolizer, const struct glh_type *draft);

const struct glh_span *glh_binary_span(glh_binary *binary, uint64_t space, int64_t offset);
void glh_binary_add_span(glh_binary *binary, const struct glh_span *span);
