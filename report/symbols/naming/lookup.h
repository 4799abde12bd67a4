/* Finds variables in DWARF by their name, or by where they are declared. */
#pragma once
#include "report/symbols/naming/call.h"
#include "report/symbols/naming/path.h"

/* What a name means at a call: a local, a member of `this`, or a global. */
bool glh_lookup_name(glh_binary *binary, const struct glh_call_level *level, const char *name,
                     struct glh_path *path);

/* The local of this name that is declared on a line, even if its scope begins after the call. */
bool glh_lookup_binding(glh_binary *binary, const struct glh_call_level *level, const char *name,
                        uint32_t line, struct glh_path *path);

/* The one local that is declared on the call's line, nearest before its column, and that
 * `accepts`. */
typedef bool glh_path_filter(const struct glh_path *path, void *data);
bool glh_lookup_declared(glh_binary *binary, const struct glh_call_level *level,
                         glh_path_filter *accepts, void *data, struct glh_path *path);

/* The `this` of a method, perhaps an inlined one. */
bool glh_lookup_this(struct glh_scope *function, Dwarf_Die *self);
/* The same unless the method is const, like substr: what that allocates is for its result. */
bool glh_lookup_changed_this(struct glh_scope *function, Dwarf_Die *self);

/* A parameter's place among those that the source writes, from 0; GLH_THIS_POSITION for `this`. */
enum { GLH_THIS_POSITION = -1, GLH_NO_POSITION = -2 };
int glh_parameter_position(struct glh_scope *function, const struct glh_path *path);
