/* One name, site and grade for the candidates of an object. */
#pragma once
#include "report/symbols/naming/candidate.h"

/* `keys_by_local` gives the one object key that passes each local's key, or NULL for several. */
void glh_name_object(glh_symbols *symbols, const struct glh_heap_object *object,
                     GHashTable *keys_by_local);
