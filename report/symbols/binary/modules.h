/* One recording's modules and the results that depend on the recording. For symbols/ only. */
#pragma once
#include "report/read/recording.h"
#include "report/symbols/binary/binary.h"

struct glh_symbols {
    glh_symbolizer *symbolizer;
    const glh_recording *recording;
    GHashTable *binaries;       /* those that were asked about, by module id */
    GHashTable *allocations;    /* by owner id; NULL until one is asked for */
    GHashTable *labels;         /* locations of a trace's instructions, by address */
    GPtrArray *packed_warnings; /* NULL unless the recording's names were read */
    GHashTable *packed_details; /* see detail.h; by binary */
    GHashTable *reread; /* paths of the binaries whose files have more than the packed names */
    bool has_unreadable_names;
};
