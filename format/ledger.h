/* What the processes of a run have written, in a page that they share, so that the run stays within
 * --max-files and --max-total. Forks inherit it. A new image finds the launcher's: a sealed memfd
 * with this name and the run's ID, whose descriptor follows the PID in GLH_RUN_VARIABLE. */
#pragma once
#include <stdint.h>

#define GLH_LEDGER_NAME "glheap-run-"

struct glh_ledger {
    uint64_t files;
    uint64_t bytes;      /* of the children's files */
    int64_t turned_away; /* processes, until one that has a file stores the count */
};
