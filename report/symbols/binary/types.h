/* The program's types as plain data. They are immutable and live as long as the symbolizer. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Stored in packed recordings: add to the end only. */
enum glh_type_kind {
    GLH_TYPE_SCALAR,
    GLH_TYPE_POINTER, /* or a reference, or a Fortran array's descriptor */
    GLH_TYPE_STRUCT,  /* or a class, or a derived type */
    GLH_TYPE_UNION,
    GLH_TYPE_ARRAY, /* of one dimension; more are arrays of arrays */
};

/* Stored too. lang/language.h describes each. */
enum glh_language_id { GLH_C, GLH_CXX, GLH_FORTRAN, GLH_RUST, GLH_LANGUAGE_COUNT };

struct glh_member {
    const char *name; /* NULL for a base class and for an anonymous struct or union */
    const struct glh_type *type;
    uint64_t offset;     /* for a bit-field, of the byte that holds its first bit */
    uint64_t bytes;      /* for a bit-field, the bytes that it touches; 0 for a flexible array */
    uint32_t bit_offset; /* within that byte */
    uint32_t bits;       /* 0 unless a bit-field */
    bool is_base;
    const char *declaration; /* in C, with its qualifiers: "int (*const f)(void)". Not packed. */
};

/* Equal types are one pointer, whichever unit, binary or recording they came from. */
struct glh_type {
    enum glh_type_kind kind;
    const char *name; /* as declared: "struct particle", "NuclideGridPoint", "double[3]" */
    uint64_t bytes;   /* 0 if unknown, and for a flexible array */
    const struct glh_member *members; /* by offset */
    size_t member_count;
    const struct glh_type *element; /* of an array */
    enum glh_language_id language;  /* GLH_C for C++ too, so that a type which both use is one */
    bool is_open_ended;             /* a flexible array, or a struct that ends in one */
};

/* What an array holds, through all its dimensions; any other type, or NULL, itself. */
const struct glh_type *glh_type_element(const struct glh_type *type);

/* Whether a member covers an offset in its struct. */
bool glh_member_holds(const struct glh_member *member, uint64_t offset);
