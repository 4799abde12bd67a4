/* What the source statement of a call says of its result and its arguments. A path is given only
 * if the statement makes that call, and DWARF knows each part of the path. */
#pragma once
#include "report/symbols/naming/lookup.h"

enum glh_source_verdict {
    GLH_NO_SOURCE, /* or the call is not to be found in it */
    GLH_STATEMENT_SILENT,
    GLH_STATEMENT_RETURNS,
    GLH_STATEMENT_NAMES,
};

/* Which of its line's calls to the same function a call is. */
struct glh_ordinal {
    size_t index, count;
};

/* What the result is assigned to, or initialises. */
enum glh_source_verdict glh_source_result(glh_binary *binary, const struct glh_call_level *level,
                                          struct glh_ordinal ordinal, struct glh_path *path);

/* The object that an argument refers or points to. */
enum glh_source_verdict glh_source_argument(glh_binary *binary, const struct glh_call_level *level,
                                            int position, struct glh_path *path);

/* "resize" for "std::vector<int>::resize". `class`, which may be NULL, gets "vector". Interned. */
const char *glh_base_name(const char *function, const char **class);
