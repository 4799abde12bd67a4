/* The errors of Memcheck's and Helgrind's logs, by object and member. All belongs to the check. */
#pragma once
#include "format/checker_log.h"
#include "report/analysis/profile/profile.h"

/* A call stack, innermost first, with a location for each inlined function. */
struct glh_check_stack {
    GPtrArray *locations;            /* struct glh_location; never NULL */
    const struct glh_location *site; /* the first that is the user's own, else the first; or NULL */
};

/* What an address lies in, or beside. All members may be NULL or 0. */
struct glh_check_data {
    const char *key, *name;
    enum glh_object_kind kind;
    const char *field;   /* "price" */
    const char *element; /* "orders[6].price" */
    const char *type;    /* of the whole: "struct order[6]" */
    uint64_t address, bytes;
    int64_t offset;
    bool has_offset;
    const struct glh_location *site; /* of the allocation or the declaration */
    const struct glh_check_stack *allocated, *freed;
};

struct glh_check_access {
    const struct glh_check_stack *stack; /* NULL for none */
    const char *verb;
    uint64_t bytes;
    uint32_t thread;
};

struct glh_check_note {
    const char *text;
    const struct glh_check_stack *stack; /* or NULL */
};

/* One fault. Its details are those of its first occurrence. */
struct glh_check_error {
    enum glh_error_kind kind;
    const char *text;                    /* the checker's */
    uint64_t count;                      /* of a leak, its blocks */
    uint64_t lost_bytes, indirect_bytes; /* the second: of those, in blocks that its own lead to */
    uint32_t processes;
    const char *doubt; /* why it may be no fault; or NULL */
    struct glh_check_access access, earlier;
    struct glh_check_data data, second;   /* the second: a copy's source, or the later lock */
    const struct glh_check_stack *origin; /* of an uninitialised value; or NULL */
    GArray *notes;                        /* struct glh_check_note */
    const char *suppression;
};

typedef struct glh_check {
    const char *tool, *command;
    uint32_t processes;
    uint64_t suppressed;
    GPtrArray *errors;    /* struct glh_check_error, as they happened, with the leaks last */
    GPtrArray *uncertain; /* the same, for those with a doubt */
    GPtrArray *notes;     /* sentences: what was left out, and what could not be named */
    glh_symbolizer *symbolizer;
    GArray *belongings;
} glh_check;

/* `logs` is glh_checker_log, and is not kept. */
glh_check *glh_check_new(const GPtrArray *logs);
void glh_check_free(glh_check *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_check, glh_check_free)

/* Adds a sentence, unless it is there. */
void glh_check_note(glh_check *check, const char *format, ...) G_GNUC_PRINTF(2, 3);
