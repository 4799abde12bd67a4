/* An address in the program's own words: so many bytes into `grid`, or into what `grid->rows`
 * points to. */
#pragma once
#include "report/symbols/dwarf/scopes.h"

struct glh_place {
    glh_binary *binary;
    const char *home_class; /* whose members are named as Class::member */
    char text[160];         /* empty if only the type is known */
    Dwarf_Die type;         /* its addr is NULL for void */
    int64_t offset;
    bool is_pointee, is_by_reference, is_parameter;
    bool is_indexed;    /* the offset holds only up to a multiple of an element's size */
    bool is_in_library; /* inside a container or smart pointer, whose members go unnamed */
    bool is_borrowed;   /* named by a variable of another function, inlined here or round it */
    bool is_doubtful;   /* reached through one of a union's several members */
};

enum glh_goal {
    GLH_TO_POINTER,   /* or the data pointer of a Fortran array */
    GLH_TO_CONTAINER, /* the outermost class of a library that starts at the address */
};

/* These keep `binary` and `home_class` of the place that they fill. */
bool glh_place_in_variable(struct glh_place *place, Dwarf_Die *variable, int64_t offset);
bool glh_place_in_global(struct glh_place *place, uint64_t address);

/* Names the member or element at the offset, and makes it the place. */
bool glh_place_descend(struct glh_place *place, enum glh_goal goal);

/* Moves on to what the pointer at the place points to. */
bool glh_place_load(struct glh_place *place);

/* Moves to the start of a member of the struct at the place. */
bool glh_place_select(struct glh_place *place, const char *member);

/* The element type of what is at the place; NULL for void. */
const struct glh_type *glh_place_type(const struct glh_place *place);
