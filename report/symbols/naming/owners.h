/* Names and types the blocks of all a recording's owners. */
#pragma once
#include "report/symbols/binary/modules.h"

/* A struct glh_allocation, which the symbolizer keeps, by each owner's id. */
GHashTable *glh_name_owners(glh_symbols *symbols);
