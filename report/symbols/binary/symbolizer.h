/* The binaries of recordings, and the plain structs that describe their code and data.
 * A binary is queried by addresses in its file: those in memory less the module's bias. */
#pragma once
#include "report/symbols/binary/types.h"

/* Opens each binary once, however many recordings use it. */
typedef struct glh_symbolizer glh_symbolizer;
/* One recording's view of a symbolizer. */
typedef struct glh_symbols glh_symbols;
/* One build of an executable or library, whether or not its file is still there. */
typedef struct glh_binary glh_binary;

glh_symbolizer *glh_symbolizer_new(void);
void glh_symbolizer_free(glh_symbolizer *symbolizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_symbolizer, glh_symbolizer_free)

/* A place in the code. Its strings are interned, so equal ones are one pointer. */
struct glh_location {
    const char *function; /* never NULL: "Domain::build", with no symbol "prog+0x1a20" */
    const char *file;     /* absolute where the compiler says so; NULL with no line table */
    uint32_t line, column;
    const char *module;                /* the binary's path; NULL if unknown */
    uint64_t address;                  /* in the binary's file */
    bool is_system;                    /* from a system header or a language's runtime */
    const struct glh_location *caller; /* where this function was inlined, or NULL */
    const char *symbols; /* the function's mangled name and aliases, between spaces; may be NULL */
};

/* A global, thread-local or local variable, or the unnamed rest of a binary's data or a frame. */
struct glh_variable {
    const char *key;  /* interned; one key, in any recording, is one object */
    const char *name; /* "reserve", "ns::table"; or "data of prog", "stack of main" */
    bool is_named;
    int64_t start;               /* in the terms of a sample's `offset` */
    uint64_t bytes;              /* 0 if unknown */
    const struct glh_type *type; /* whole, so an array for an array; NULL if unknown */
    /* NULL members if unknown. `function` is that of a local or static, or a COMMON block's name.
     */
    struct glh_location declared;
};

/* By a module's id; NULL if the recording lacks it. */
glh_binary *glh_symbols_binary(glh_symbols *symbols, uint32_t id);
/* The same, and changes `address` from one in memory to the one in the file. */
glh_binary *glh_symbols_locate(glh_symbols *symbols, uint32_t id, uint64_t *address);
/* For use with no recording. Never NULL. */
glh_binary *glh_symbolizer_open(glh_symbolizer *symbolizer, const char *path);

/* When a location's binary was last written, in nanoseconds since 1970; 0 if unknown. */
uint64_t glh_symbolizer_built_ns(glh_symbolizer *symbolizer, const struct glh_location *location);

struct glh_function_code {
    uint64_t start, end;
    const uint8_t *bytes; /* of `start` */
};

/* The machine code of the function that contains an address, also in a stripped binary. False if
 * the file is gone or was rebuilt. */
bool glh_binary_function(glh_binary *binary, uint64_t address, struct glh_function_code *code);

/* Stores the result of analysing the code at an address, to be packed with the names. Takes the
 * reference to `note`; a recalled note is borrowed, and NULL if there is none. */
struct json_t;
void glh_binary_remember(glh_binary *binary, uint64_t address, struct json_t *note);
struct json_t *glh_binary_recall(glh_binary *binary, uint64_t address);
