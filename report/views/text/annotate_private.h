/* What annotation by source line and by machine instruction share. */
#pragma once
#include "report/views/text/sections.h"

/* A line or an instruction that has a cost, or where a chosen object comes from. */
struct glh_mark {
    const struct glh_location *location;
    glh_binary *binary; /* of an instruction; or NULL */
    double cost;        /* or the count of the chosen event */
    uint64_t executed;
    double rank; /* its share of the cost or, if that is larger, of the instructions */
    GPtrArray *access_rows;
    const glh_object *origin_of;
    bool is_shown; /* for its own sake, and not as another's context */
};

struct glh_annotator {
    const struct glh_terminal *terminal;
    const glh_profile *profile;
    const struct glh_annotation *wanted;
};

/* A new array of struct glh_mark, by rank. */
GPtrArray *glh_marks_of(const struct glh_annotator *annotator, bool by_instruction);

/* What the marks' costs are a part of. */
double glh_marks_total(const struct glh_annotator *annotator);

/* A grid that starts with the columns of figures, and their cells. `mark` may be NULL. */
enum { GLH_MARK_COLUMNS = 3 };
glh_grid *glh_mark_grid(const struct glh_annotator *annotator);
void glh_add_mark_cells(const struct glh_annotator *annotator, glh_grid *grid,
                        const struct glh_mark *mark);

/* A new string with its objects and fields; may be empty. */
char *glh_describe_mark(const struct glh_mark *mark);

/* Says how many marks were left out, or that there are none. */
void glh_print_marks_left(const struct glh_annotator *annotator, const GPtrArray *marks);
