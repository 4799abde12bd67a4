/* The members that a trace names: in a variable's path, or by the X MEMBER lines of a block. */
#pragma once
#include <glib.h>

#include "import/trace/parse.h"

typedef struct glh_trace_members glh_trace_members;

glh_trace_members *glh_trace_members_new(void);
void glh_trace_members_free(glh_trace_members *members);

void glh_trace_members_add(glh_trace_members *members, const struct glh_trace_entry *member);

/* A new string such as "position[].x", or NULL if the access is to no member. */
char *glh_trace_member_of(const glh_trace_members *members, const struct glh_trace_entry *access);
