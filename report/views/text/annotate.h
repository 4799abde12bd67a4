/* The text of `glheap annotate`. */
#pragma once
#include "report/analysis/profile/profile.h"
#include "report/analysis/profile/source.h"
#include "report/views/common/terminal.h"

struct glh_annotation {
    glh_sources *sources;
    const GPtrArray *objects; /* only these objects' costs; NULL for all */
    guint top;                /* the costliest lines to show */
    guint context;            /* lines before and after each */
};

void glh_view_annotation(const struct glh_terminal *terminal, const glh_profile *profile,
                         const struct glh_annotation *annotation);
