/* The text of `glheap report`. `top` limits each table's rows; G_MAXUINT shows all. */
#pragma once
#include "report/analysis/profile/profile.h"
#include "report/views/common/terminal.h"

enum { GLH_DEFAULT_TOP = 10 };

/* The whole report: the run, the objects, whatever else the profile has, and the findings. */
void glh_view_report(const struct glh_terminal *terminal, const glh_profile *profile, guint top);

/* What was run, the source and the unit, and the warnings. */
void glh_view_summary(const struct glh_terminal *terminal, const glh_profile *profile);

/* The small print: how to read the margins, why no better source was used, and the like. */
void glh_view_notes(const struct glh_terminal *terminal, const glh_profile *profile);

void glh_view_groups(const struct glh_terminal *terminal, const glh_profile *profile,
                     enum glh_grouping grouping, guint top);

/* Each phase with its own costliest objects. */
void glh_view_phases(const struct glh_terminal *terminal, const glh_profile *profile, guint top);

/* One object in full. */
void glh_view_object(const struct glh_terminal *terminal, const glh_profile *profile,
                     const glh_object *object, guint top);
