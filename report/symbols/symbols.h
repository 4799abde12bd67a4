/* Turns a recording's addresses into lines, variables and types.
 *
 * Every answer is plain data that lives as long as the symbolizer, and asking again is a hash
 * lookup. Nothing here fails: missing or damaged files only leave members NULL or 0. Text comes
 * from the program and may be any bytes. Nothing is thread-safe, and nothing uses the network. */
#pragma once
#include "report/read/recording.h"
#include "report/symbols/binary/types.h"

/* Opens each binary once, however many recordings use it. */
typedef struct glh_symbolizer glh_symbolizer;
/* One recording's view of a symbolizer. It uses the names packed in the recording first. */
typedef struct glh_symbols glh_symbols;
/* One build of an executable or library, whether or not its file is still there. */
typedef struct glh_binary glh_binary;

glh_symbolizer *glh_symbolizer_new(void);
void glh_symbolizer_free(glh_symbolizer *symbolizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_symbolizer, glh_symbolizer_free)

/* Borrows both. */
glh_symbols *glh_symbols_new(glh_symbolizer *symbolizer, const glh_recording *recording);
void glh_symbols_free(glh_symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_symbols, glh_symbols_free)

/* A place in the code. Its strings are interned, so equal ones are one pointer. */
struct glh_location {
    const char *function; /* never NULL: "Domain::build", with no symbol "prog+0x1a20" */
    const char *file;     /* absolute where the compiler says so; NULL with no line table */
    uint32_t line, column;
    const char *module;                /* the binary's path; NULL if unknown */
    uint64_t address;                  /* in the binary's file */
    bool is_system;                    /* from a system header or a language's runtime */
    const struct glh_location *caller; /* where this function was inlined, or NULL */
};

/* The innermost function at an address in memory; never NULL. */
const struct glh_location *glh_symbols_code(glh_symbols *symbols, uint32_t module,
                                            uint64_t address);

/* The same for the call that a frame made. */
const struct glh_location *glh_symbols_frame(glh_symbols *symbols, const struct glh_frame *frame);

/* The first of `location` and its inline callers that is the user's own; else `location`. */
const struct glh_location *glh_location_of_user(const struct glh_location *location);

/* What an owner's blocks are. */
struct glh_allocation {
    const char *key;  /* interned; owners with one key, in any recording, are one object */
    const char *name; /* "prices", "SD.nuclide_grid", the declared name, or "main (prog.c:12)" */
    bool is_named;    /* false when `name` only says where */
    const struct glh_location *site; /* the user's own call; NULL for an owner with no stack */
    /* The object's element type, or NULL for unknown. It weighs all the recording's samples, so is
     * the same for all owners of a key and in any window of time. */
    const struct glh_type *type;
    /* Where the first element lies in a block. Negative if that is unknown, or if this owner's
     * blocks hold something else, such as a hash table's buckets. */
    int64_t first_element;
    bool is_header; /* a block holds one element, perhaps with other data after it */
};

/* Never NULL, even for an owner that the recording lacks. */
const struct glh_allocation *glh_symbols_allocation(glh_symbols *symbols, uint32_t owner);

/* The offset in allocation->type of an offset in one of its blocks, or -1. */
int64_t glh_allocation_offset(const struct glh_allocation *allocation, int64_t offset);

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

/* What holds an address, given as a sample's target (GLH_TARGET_GLOBAL, _THREAD_LOCAL or _STACK),
 * owner and offset. Never NULL. */
const struct glh_variable *glh_symbols_variable(glh_symbols *symbols, enum glh_target target,
                                                uint32_t owner, int64_t offset);

/* The offset in glh_type_element(variable->type) of a sample's offset, or -1. */
int64_t glh_variable_offset(const struct glh_variable *variable, int64_t offset);

/* Sentences with cause and remedy about the binaries that were asked about so far: stripped,
 * rebuilt or missing. Free the array; the interned strings stay. */
GPtrArray *glh_symbols_warnings(glh_symbols *symbols);

/* When a location's binary was last written, in nanoseconds since 1970; 0 if unknown. */
uint64_t glh_symbolizer_built_ns(glh_symbolizer *symbolizer, const struct glh_location *location);

/* The bytes of a GLH_CHUNK_NAMES: the answers for all the recording's frames, owners, samples and
 * tables, and any others given so far. */
GBytes *glh_symbols_pack(glh_symbols *symbols);

/* Questions to one binary, by addresses in its file: those in memory less the bias. */

/* By a module's id; NULL if the recording lacks it. */
glh_binary *glh_symbols_binary(glh_symbols *symbols, uint32_t id);
/* For use with no recording. Never NULL. */
glh_binary *glh_symbolizer_open(glh_symbolizer *symbolizer, const char *path);

/* None of these returns NULL. A local's offset is from the CFA of the frame that is at `code`. */
const struct glh_location *glh_binary_code(glh_binary *binary, uint64_t address);
const struct glh_variable *glh_binary_global(glh_binary *binary, uint64_t address);
const struct glh_variable *glh_binary_thread_local(glh_binary *binary, uint64_t offset);
const struct glh_variable *glh_binary_local(glh_binary *binary, uint64_t code, int64_t offset);

/* The first function at an allocating call that is no wrapper, or NULL if all are. `address` lies
 * in the call: a return address less 1. */
const struct glh_location *glh_binary_site(glh_binary *binary, uint64_t address);

struct glh_code {
    uint64_t start, end;
    const uint8_t *bytes; /* of `start` */
};

/* The machine code of the function round an address, also in a stripped binary. False if the file
 * is gone or was rebuilt. */
bool glh_binary_function(glh_binary *binary, uint64_t address, struct glh_code *code);

/* Keeps what another reader of the code found at an address, and packs it with the names. Takes
 * the reference to `note`; a recalled note is borrowed, and NULL if there is none. */
struct json_t;
void glh_binary_remember(glh_binary *binary, uint64_t address, struct json_t *note);
struct json_t *glh_binary_recall(glh_binary *binary, uint64_t address);
