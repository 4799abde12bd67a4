/* How an object is used, in words. Each returns a new string. */
#pragma once
#include "report/analysis/advice/usage.h"

/* "x, y and z", of the first `count` struct glh_flat_member. A long list is cut short. */
char *glh_list_members(const GPtrArray *members, size_t count);

/* "a stride of 256 bytes", "random, by an index from cells". */
char *glh_describe_pattern(const struct glh_use *use);

/* Sentences on the members that a loop uses, and on the element. NULL if the type has none. */
char *glh_describe_members(const struct glh_use *use, const glh_object *object);
char *glh_describe_element(const glh_object *object);

/* A new sentence that starts with a space; empty unless many elements cross a line's end. */
char *glh_describe_straddling(const glh_object *object);
