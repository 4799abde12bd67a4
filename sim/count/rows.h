/* Objects and instructions as single words, and the rows of format/tables.h that they become. */
#pragma once
#include "format/requests.h"
#include "format/tables.h"
#include "format/writer.h"
#include "sim/count/counts.h"

/* A module is numbered from 1, and 0 is none. Its id in the recording is clear of the library's. */
enum { GLH_MAX_MODULES = 0xffff };

static inline uint32_t glh_module_id(uint64_t number)
{
    return number ? GLH_FIRST_TOOL_ID + (uint32_t)number : 0;
}

/* An instruction: its module's number, and its address in memory. */
typedef uint64_t glh_place_id;

static inline glh_place_id glh_place_at(uint64_t module, uint64_t address)
{
    return module << 48 | (address & ((1ULL << 48) - 1));
}

static inline uint32_t glh_place_module(glh_place_id place)
{
    return (uint32_t)(place >> 48);
}

static inline uint64_t glh_place_address(glh_place_id place)
{
    return glh_place_at(0, place);
}

/* An object: a target, with an owner or else with a module's number and a variable's offset. */
typedef uint64_t glh_subject;

static inline glh_subject glh_subject_owned(enum glh_target target, uint32_t owner)
{
    return (uint64_t)target << 60 | owner;
}

static inline glh_subject glh_subject_variable(enum glh_target target, uint64_t module,
                                               uint64_t offset)
{
    return (uint64_t)target << 60 | module << 44 | offset;
}

static inline enum glh_target glh_subject_target(glh_subject subject)
{
    return (enum glh_target)(subject >> 60);
}

/* 0 unless it is a variable. */
static inline uint32_t glh_subject_module(glh_subject subject)
{
    return subject >> 44 & GLH_MAX_MODULES;
}

/* As a sample has it. */
static inline uint32_t glh_subject_owner(glh_subject subject)
{
    uint32_t module = glh_subject_module(subject);
    return module ? glh_module_id(module) : (uint32_t)subject;
}

/* Where tables go. With no writer, rows are dropped. */
struct glh_row_sink {
    struct glh_writer *writer;
    struct glh_fact *lost_rows; /* made early, since a full file has no room for it */
};

/* A row that is being put together, cell by cell. */
struct glh_cells {
    size_t count;
    uint64_t cells[GLH_MAX_COLUMNS];
};

static inline void glh_cells_add(struct glh_cells *row, uint64_t cell)
{
    row->cells[row->count++] = cell;
}

void glh_cells_add_subject(struct glh_cells *row, glh_subject subject); /* target owner offset */
void glh_cells_add_place(struct glh_cells *row, glh_place_id place);    /* module instruction */

struct glh_table_form {
    const char *name, *columns;
    uint32_t key_columns;
    void (*add_keys)(struct glh_cells *row, struct glh_key key);
};

/* GLH_FORM(SETS, add_keys) is the form of GLH_TABLE_SETS. */
#define GLH_FORM(NAME, add_keys)                                                                   \
    ((struct glh_table_form){GLH_TABLE_##NAME, GLH_##NAME##_COLUMNS, GLH_##NAME##_KEYS, add_keys})

/* The keys of a table that has just one. */
static inline void glh_cells_add_first_word(struct glh_cells *row, struct glh_key key)
{
    glh_cells_add(row, key.a);
}

/* Writes the rows that have counted something, and zeroes them. The first words of each are the
 * table's values; any further ones are left alone. */
void glh_rows_move(struct glh_row_sink *sink, const struct glh_table_form *form,
                   const struct glh_counts *counts);
