/* Queries on a DWARF entry. Attributes are also sought in what the entry refers to as its
 * origin or specification. */
#pragma once
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "report/symbols/lang/language.h"

/* Damaged DWARF can have cycles, so no walk goes deeper than this. */
enum { GLH_MAX_NESTING = 48 };

#define GLH_EACH_CHILD(child, parent)                                                              \
    for (Dwarf_Die child, *child##_at = dwarf_child(parent, &(child)) ? NULL : &(child);           \
         child##_at; child##_at = dwarf_siblingof(&(child), &(child)) ? NULL : &(child))

bool glh_die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
uint64_t glh_die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);

/* Of the entry's unit. The units that dwz shares have none, and count as C++. */
enum glh_language_id glh_die_language(Dwarf_Die *die);

/* The entry that first declared this one, which lies in the scope that names it. */
Dwarf_Die glh_die_declaration(Dwarf_Die *die);

/* The type under typedefs and qualifiers; false for void. `bare` may be `type`. */
bool glh_die_peel(Dwarf_Die *type, Dwarf_Die *bare);
/* The same for the type of a variable, member, function, pointer or array. */
bool glh_die_bare_type(Dwarf_Die *die, Dwarf_Die *bare);

/* These take bare types. */
bool glh_die_is_record(Dwarf_Die *type);
bool glh_die_is_pointer(Dwarf_Die *type);
bool glh_die_is_descriptor(Dwarf_Die *type); /* of a Fortran allocatable or pointer array */
bool glh_die_is_void_pointer(Dwarf_Die *type);

/* Of any type; 0 if unknown. */
uint64_t glh_die_bytes(Dwarf_Die *type);

/* How many elements a subrange has; 0 if that is not constant. */
uint64_t glh_die_extent(Dwarf_Die *subrange);

/* Where a data member or base class lies; false for other children of a record, and for a virtual
 * base, whose place varies. */
bool glh_die_member_offset(Dwarf_Die *member, uint64_t *offset);

/* The operand of an operation of a location that pushes an address or a constant. */
bool glh_pushed_number(Dwarf_Attribute *location, Dwarf_Op *step, uint64_t *number);

/* Where a global or thread-local variable lies. */
bool glh_static_address(Dwarf_Die *variable, uint64_t *address, bool *per_thread);

/* clang splits a global whose address is never taken. Gives where its piece with this index lies,
 * and the piece's offset in it; false past the last. */
bool glh_static_piece(Dwarf_Die *variable, size_t index, uint64_t *address, uint64_t *offset);
