/* What the processes of a run have written, in a page that they share, so that the run stays within
 * --max-files and --max-total. Forks inherit it. A new image finds the launcher's: a sealed memfd
 * with this name and the run's ID, whose descriptor follows the PID in GLH_RUN_VARIABLE. */
#pragma once
#include "format/settings.h"

#define GLH_LEDGER_NAME "glheap-run-"

struct glh_ledger {
    uint64_t files;
    uint64_t bytes;      /* of the children's files */
    int64_t turned_away; /* processes, until one that has a file stores the count */
};

/* A child pays for this much at once: a smaller file could hardly be thinned. */
enum { GLH_LEAST_CHILD_BYTES = 512 * 1024 };

/* How many samples earn a child a file. It rises as the run fills up, which leaves room for the
 * busy ones that come late. With nothing left it is 0, as the child may as well be refused now. */
static inline uint64_t glh_price_of_a_file(uint64_t files, uint64_t bytes,
                                           const struct glh_settings *settings)
{
    uint64_t by_files =
        files < settings->max_files ? settings->max_files / (settings->max_files - files) : 0;
    uint64_t by_bytes = bytes + GLH_LEAST_CHILD_BYTES <= settings->max_total
                            ? settings->max_total / (settings->max_total - bytes)
                            : 0;
    uint64_t scarcity = by_files > by_bytes ? by_files : by_bytes;
    return scarcity < 4 ? 0 : scarcity * scarcity / 4;
}
