/* Paths to the members and elements of a type, in the syntax of its language. */
#pragma once
#include "report/symbols/binary/types.h"

/* A path from a type down to a scalar or pointer. */
struct glh_field {
    char name[160];  /* "energy", "position[]", "link.next"; "a|b" where members overlap */
    uint64_t offset; /* in the type, with every array at its first element */
    uint64_t bytes;  /* of the scalar, or of the whole array of scalars; 0 if that is flexible */
    const struct glh_type *type; /* of the scalar, or of the first of those that overlap */
};

/* False for padding, for an offset past the end, and for a type that has no members. */
bool glh_type_field(const struct glh_type *type, uint64_t offset, struct glh_field *field);

/* Appends the exact path to a byte, such as "[3].y"; nothing for a scalar. */
void glh_type_append_path(const struct glh_type *type, uint64_t offset, GString *path);
