/* The rows of an object's element type as pahole lays them out, with each member's cost. */
#pragma once
#include "report/analysis/profile/profile.h"

static inline uint64_t glh_lines_in(uint64_t bytes, uint64_t line_bytes)
{
    return (bytes + line_bytes - 1) / line_bytes;
}

enum glh_layout_kind {
    GLH_LAYOUT_MEMBER,
    GLH_LAYOUT_OPEN,     /* a member whose own members follow, one deeper, up to a CLOSE */
    GLH_LAYOUT_CLOSE,    /* at the depth of its OPEN */
    GLH_LAYOUT_HOLE,     /* between members */
    GLH_LAYOUT_PADDING,  /* after the last */
    GLH_LAYOUT_BOUNDARY, /* a cache line starts at `offset`, `bytes` before the next row */
};

struct glh_layout_row {
    enum glh_layout_kind kind;
    int depth;                       /* 0 for the type's own members */
    const struct glh_member *member; /* MEMBER and OPEN */
    uint64_t offset, bytes;          /* in the whole type, with every array at its first element */
    double cost;                     /* an OPEN's includes its members' */
    bool overlaps; /* starts where the member before does, so `cost` repeats that one's */
};

/* A new array of struct glh_layout_row; empty unless the type has members. A nested struct is
 * opened if it has a cost or no name. The cost with no member is in the object's `fields`. */
GArray *glh_layout_of(const glh_object *object, uint64_t line_bytes);

/* A new string: "double position[3]", "struct node *next", "unsigned live:1". */
char *glh_member_declaration(const struct glh_member *member);
