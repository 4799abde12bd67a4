/* How an object is used, in words and in JSON. */
#pragma once
#include <jansson.h>

#include "report/analysis/advice/usage.h"
#include "report/views/common/terminal.h"

/* Prints nothing if the object has no usage. */
void glh_view_usage(const struct glh_terminal *terminal, const glh_object *object);

/* A new reference; null if the object has no usage. Each loop has its sentence as "text". */
json_t *glh_json_usage(const glh_object *object);

/* The names of an array of struct glh_piece. */
json_t *glh_json_pieces(const GPtrArray *pieces);

/* These return new strings. */

/* "x, y and z", of the first `count` struct glh_piece. A long list is cut short. */
char *glh_list_pieces(const GPtrArray *pieces, size_t count);

/* "a stride of 256 bytes", "random, by an index from cells". */
char *glh_describe_pattern(const struct glh_use *use);
