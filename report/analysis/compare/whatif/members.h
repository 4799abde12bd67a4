/* A struct's members after a split or a reorder, placed as a compiler would place them. */
#pragma once
#include "report/analysis/compare/whatif/change.h"

/* What moves as one: a member, or bit-fields that follow one another. */
struct glh_unit {
    const struct glh_member *members;
    size_t member_count;
    uint64_t from, bytes, alignment, to;
};

struct glh_new_struct {
    GArray *units; /* struct glh_unit, in their new order */
    uint64_t bytes;
};

typedef struct glh_new_layout {
    struct glh_new_struct staying, split_off;
    uint64_t stated_alignment; /* where the size shows more than the members need; else 0 */
    bool is_packed;
} glh_new_layout;

/* `layout` is zeroed. Fails if the type lacks a member, or one cannot move. */
bool glh_new_layout_make(glh_new_layout *layout, const struct glh_type *type,
                         const glh_relayout *change, GError **error);
void glh_new_layout_clear(glh_new_layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glh_new_layout, glh_new_layout_clear)

/* A base class or a pointer to a table of virtual functions, which the language keeps first. */
bool glh_member_is_fixed(const struct glh_member *member);
