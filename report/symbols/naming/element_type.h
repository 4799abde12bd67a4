/* An object's element type, from what its routes declare and from the pointers through which its
 * samples were made. */
#pragma once
#include "report/symbols/naming/candidate.h"

void glh_type_object(glh_symbols *symbols, const struct glh_heap_object *object);
