/* The units of -gsplit-dwarf, from .dwo files or from a .dwp package. */
#pragma once
#include "report/symbols/dwarf/parts.h"

/* Finds the split half of a skeleton unit. If there is none, notes it in `parts->missing`. */
bool glh_split_unit(struct glh_dwarf_parts *parts, Dwarf_CU *skeleton, Dwarf_Die *split);
