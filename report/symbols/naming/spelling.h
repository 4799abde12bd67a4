/* A path as text: the name that is shown, and the key that identifies it. All are interned. */
#pragma once
#include "report/symbols/naming/path.h"

/* From the root: "grid->rows[]". With `this` or no root, from the first member: "Domain::m_x".
 * NULL if there is neither. */
const char *glh_path_name(const struct glh_path *path);

/* From the member at a step: "Mesh::heights". */
const char *glh_path_member_name(const struct glh_path *path, size_t step);

/* The same for every way to write the path from that root, or from that member. */
const char *glh_path_key(const struct glh_path *path);
const char *glh_path_member_key(const struct glh_path *path, size_t step);
