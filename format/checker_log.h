/* What Memcheck or Helgrind said of one process: read by import/valgrind/, and named by
 * report/analysis/check/. Strings are interned, and may be NULL. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct glh_log_frame {
    uint64_t address; /* in memory; within the call, for all but the innermost */
    const char *binary, *function, *file;
    uint32_t line;
};

enum glh_error_kind {
    GLH_ERROR_OVERFLOW,
    GLH_ERROR_USE_AFTER_FREE,
    GLH_ERROR_INVALID_ACCESS,
    GLH_ERROR_DOUBLE_FREE,
    GLH_ERROR_BAD_FREE,
    GLH_ERROR_MISMATCHED_FREE,
    GLH_ERROR_UNINITIALISED,
    GLH_ERROR_OVERLAP,
    GLH_ERROR_RACE,
    GLH_ERROR_LOCK_ORDER,
    GLH_ERROR_LOCK_MISUSE,
    GLH_ERROR_OTHER,
    GLH_ERROR_CRASH,
    GLH_ERROR_LEAK,
    GLH_ERROR_KIND_COUNT
};

/* A stack is an array of struct glh_log_frame, innermost first, or NULL. */
struct glh_log_access {
    GArray *stack;
    const char *verb; /* "read" or "write" */
    uint64_t bytes;
    uint32_t thread;
};

enum glh_log_region { GLH_IN_UNKNOWN, GLH_IN_BLOCK, GLH_IN_SYMBOL, GLH_IN_STACK };

struct glh_log_address {
    uint64_t address;
    bool is_known;
    enum glh_log_region region;
    int64_t offset; /* in the block or symbol; may lie outside it */
    uint64_t block_bytes;
    GArray *allocated, *freed;
    const char *name; /* the symbol, or the function whose frame it is in */
    const char *path; /* with --read-var-info: "grid[3].y" */
};

/* A further sentence of the checker's. */
struct glh_log_note {
    const char *text;
    GArray *stack;
};

struct glh_log_error {
    enum glh_error_kind kind;
    const char *checker_kind, *text; /* "InvalidRead", "Invalid read of size 8" */
    uint64_t count;
    struct glh_log_access access, earlier; /* the second, of a race */
    struct glh_log_address data, second;   /* the second: a copy's source, or the later lock */
    GArray *origin;                        /* of an uninitialised value */
    enum glh_log_region origin_region;
    uint64_t lost_bytes, indirect_bytes; /* the second are part of the first */
    bool is_possible_leak;
    GArray *notes;           /* struct glh_log_note: those that the members above do not cover */
    const char *suppression; /* with --gen-suppressions */
};

typedef struct glh_checker_log {
    const char *tool; /* "memcheck" or "helgrind" */
    const char *program, *command;
    uint64_t pid;
    bool is_finished;
    const char *signal; /* that ended it: "SIGSEGV" */
    uint64_t suppressed;
    GPtrArray *errors;        /* struct glh_log_error */
    GPtrArray *thread_starts; /* the stacks that created threads */
    GPtrArray *arrays;        /* owns the stacks and the other arrays */
} glh_checker_log;
