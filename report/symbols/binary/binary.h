/* The insides of a symbolizer and its binaries, for symbols/ only. */
#pragma once
#include "report/symbols/binary/image.h"
#include "report/symbols/binary/search.h"
#include "report/symbols/binary/symbolizer.h"

struct glh_symbolizer {
    GHashTable *binaries;    /* by build ID, or else by path, size and time */
    GHashTable *types;       /* by a text that describes them fully */
    GHashTable *sources;     /* the lines of source files, by interned path */
    GHashTable *allocations; /* each distinct result once */
    GHashTable *unnamed;     /* variables of no binary, by name */
    glh_search *search;
    GPtrArray *kept;
};

enum glh_binary_state { GLH_UNOPENED, GLH_OPENED, GLH_MISSING, GLH_REBUILT };

/* The address spaces of variables. Any other value is a code address, and means its stack frame. */
enum { GLH_SPACE_GLOBAL = 1, GLH_SPACE_THREAD };

/* Addresses that all belong to one variable. */
struct glh_variable_span {
    uint64_t space;
    int64_t start, end;
    const struct glh_variable *variable;
};

struct glh_binary {
    glh_symbolizer *symbolizer;
    const char *path, *name;       /* interned */
    const char *path_by_recording; /* where a copy beside the recording would be */
    const char *outer_path;        /* outside the process's mount namespace; may be NULL */
    struct glh_module identity;
    uint64_t built_ns;

    enum glh_binary_state state;
    struct glh_image image;
    struct glh_debug *debug; /* set by glh_binary_debug */

    /* Results, which are packed. */
    GHashTable *locations, *notes; /* by address */
    GTree *spans;

    GData *caches; /* of the layers above, each with its destructor */
};

/* Zeroed memory, and a copy, that live as long as the symbolizer. */
void *glh_keep_new(glh_symbolizer *symbolizer, size_t bytes);
void *glh_keep(glh_symbolizer *symbolizer, const void *data, size_t bytes);

const char *glh_intern(const char *format, ...) G_GNUC_PRINTF(1, 2);

glh_binary *glh_symbolizer_binary(glh_symbolizer *symbolizer, const char *path,
                                  const struct glh_module *identity, const char *recording_path);

/* Opens the files on first use. The image is empty if they are gone. */
const struct glh_image *glh_binary_image(glh_binary *binary);

/* A table by address or pointer that lives as long as the binary. `name` is a static string. */
GHashTable *glh_binary_cache(glh_binary *binary, const char *name, GDestroyNotify free_value);

/* The one type that equals `draft`, whose parts must have come from here. */
const struct glh_type *glh_type_intern(glh_symbolizer *symbolizer, const struct glh_type *draft);

const struct glh_variable_span *glh_binary_span(glh_binary *binary, uint64_t space, int64_t offset);
void glh_binary_add_span(glh_binary *binary, const struct glh_variable_span *span);
