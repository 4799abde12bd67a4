/* Reads one line of a Gleipnir, Lackey or Dinero trace. docs/simulation.md has the forms. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "format/recording.h"

enum glh_trace_format {
    GLH_FORMAT_UNKNOWN,
    GLH_FORMAT_GLEIPNIR,
    GLH_FORMAT_LACKEY,
    GLH_FORMAT_DINERO,
    GLH_FORMAT_EXTENDED_DINERO,
};

/* A part of the line. */
struct glh_word {
    const char *chars;
    size_t length;
};

enum glh_entry_kind {
    GLH_ENTRY_NOTHING, /* a blank line, a banner, or an event that changes no count */
    GLH_ENTRY_ACCESS,
    GLH_ENTRY_FETCH,
    GLH_ENTRY_INVALIDATION, /* of 0 bytes for the whole cache */
    GLH_ENTRY_ALLOCATION,
    GLH_ENTRY_FREE,
    GLH_ENTRY_MARK,
    GLH_ENTRY_MEMBER, /* `path` has `bytes` at `offset` of the blocks of `name`, and at each
                         `stride` from there */
    GLH_ENTRY_STOP,   /* free text follows */
};

struct glh_trace_entry {
    enum glh_entry_kind kind;
    uint8_t access; /* enum glh_access */
    uint64_t address, bytes;

    /* Only in Gleipnir's format. */
    uint64_t thread;
    char segment;             /* 'S', 'H', 'G' or 'M'; 0 if the trace has none */
    struct glh_word function; /* "library::function" */
    struct glh_word name;     /* of the variable, block or mark; may be empty */
    struct glh_word path;     /* within the variable: "[3].y" */
    enum glh_origin origin;
    bool has_offset;
    uint64_t offset, stride;
};

const char *glh_trace_format_name(enum glh_trace_format format);

/* The line is terminated at `end`. `entry` starts as zeros, and is used for every line. An
 * unknown format is set by the first line that tells. Returns
 * NULL, or what the line should have had. */
const char *glh_trace_parse(enum glh_trace_format *format, char *line, char *end,
                            struct glh_trace_entry *entry);
