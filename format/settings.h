/* The settings of a run. Each is an option of `glheap record` and an environment variable of the
 * library; both parse it here, so they cannot disagree. Needs no libc. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "format/sources.h"

/* What `record` and `sim` tell the library besides the options. */
#define GLH_RUN_VARIABLE "GLHEAP_RUN"             /* "ID:PID:FD" in hexadecimal: see ledger.h */
#define GLH_PERF_SAFE_VARIABLE "GLHEAP_PERF_SAFE" /* how many seccomp filters it found harmless */
#define GLH_SYSFS_VARIABLE "GLHEAP_SYSFS"

enum { GLH_TIMER_RATE = 250, GLH_HARDWARE_RATE = 1000 };

struct glh_settings {
    const char *output; /* NULL for GLH_DEFAULT_OUTPUT; borrowed from the text that was parsed */
    uint64_t source;    /* enum glh_source */
    uint64_t rate;      /* 0 for the source's default */
    uint64_t depth;
    uint64_t min_latency; /* 0 for the source's default */
    uint64_t stores;
    uint64_t max_size;
    uint64_t max_files, max_total; /* of the run */
    uint64_t min_block;
    uint64_t delay_ns;
    uint64_t duration_ns; /* 0 for the whole run */
    uint64_t leaks;
    uint64_t light;
};

#define GLH_DEFAULT_SETTINGS                                                                       \
    ((struct glh_settings){                                                                        \
        .depth = 16, .max_size = 64 << 20, .max_files = 1000, .max_total = 2ULL << 30})

enum glh_value_kind {
    GLH_VALUE_PATH,
    GLH_VALUE_SOURCE,
    GLH_VALUE_COUNT,
    GLH_VALUE_SIZE,   /* 4096, 32K, 1.5M, 2GiB: units are powers of 1024 */
    GLH_VALUE_TIME,   /* 2, 1.5s, 500ms, 10m, 2h: into nanoseconds */
    GLH_VALUE_SWITCH, /* an option with no value; as a variable 1, yes, on, true or the opposite */
};

struct glh_option {
    const char *name;     /* "max-size" */
    const char *variable; /* "GLHEAP_MAX_SIZE" */
    enum glh_value_kind kind;
    size_t offset; /* in struct glh_settings */
    uint64_t least, most;
    const char *placeholder; /* "SIZE" */
    const char *expected;    /* completes "expected ..." */
    const char *help;
};

/* Ends with an entry whose name is NULL. */
extern const struct glh_option glh_options[];

/* Returns false, changing nothing, if the text is not what the option expects. */
bool glh_option_parse(const struct glh_option *option, const char *text,
                      struct glh_settings *settings);

/* Why these settings cannot all hold, or NULL. */
const char *glh_settings_conflict(const struct glh_settings *settings);

/* Ignores letter case and surrounding blanks. For any kind but a path. */
bool glh_value_parse(enum glh_value_kind kind, const char *text, uint64_t *value);
