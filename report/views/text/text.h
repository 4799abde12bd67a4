/* The views for a terminal. `top` limits each table's rows; G_MAXUINT shows all. */
#pragma once
#include "report/analysis/compare/comparison.h"
#include "report/analysis/compare/gate.h"
#include "report/analysis/profile/source.h"
#include "report/analysis/sim/sort.h"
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

/* A profile that is sorted by this event. For GLH_GROUPING_COUNT: objects, functions and lines. */
void glh_view_ranking(const struct glh_terminal *terminal, const glh_profile *profile,
                      const struct glh_sort_event *event, enum glh_grouping by, guint top);

/* Each phase with its own costliest objects. */
void glh_view_phases(const struct glh_terminal *terminal, const glh_profile *profile, guint top);

/* One object in full. */
void glh_view_object(const struct glh_terminal *terminal, const glh_profile *profile,
                     const glh_object *object, guint top);

/* The chart, the objects at the peak, those allocated most often, and those that only grow. */
void glh_view_heap(const struct glh_terminal *terminal, const glh_profile *profile, guint top);

struct glh_annotation {
    glh_sources *sources;
    const GPtrArray *objects;           /* only these objects' costs; NULL for all */
    guint top;                          /* the costliest lines to show */
    guint context;                      /* lines before and after each */
    const struct glh_sort_event *event; /* that takes the place of the cost; or NULL */
};

void glh_view_annotation(const struct glh_terminal *terminal, const glh_profile *profile,
                         const struct glh_annotation *annotation);

/* The same by machine instruction. */
void glh_view_disassembly(const struct glh_terminal *terminal, const glh_profile *profile,
                          const struct glh_annotation *annotation);

void glh_view_comparison(const struct glh_terminal *terminal, const glh_comparison *comparison,
                         guint top);

void glh_view_diff(const struct glh_terminal *terminal, const glh_diff *diff, guint top);

/* A new sentence that gives the verdict and, for a rise, names the objects responsible. */
char *glh_diff_verdict_text(const glh_diff *diff, const glh_gate *gate);
