/* From DWARF's types to plain ones. */
#pragma once
#include "report/symbols/binary/binary.h"
#include "report/symbols/dwarf/dies.h"

/* NULL for void. */
const struct glh_type *glh_type_read(glh_binary *binary, Dwarf_Die *type);

/* The type of a variable or member, or what a pointer points to; NULL for void. */
const struct glh_type *glh_type_of(glh_binary *binary, Dwarf_Die *die);

/* The first type that a class or function template was instantiated with. */
bool glh_template_argument(Dwarf_Die *die, Dwarf_Die *argument);
