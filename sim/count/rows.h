/* Writes counts as the rows of format/tables.h. */
#pragma once
#include "format/sim_ids.h"
#include "format/tables.h"
#include "format/writer.h"
#include "sim/count/counts.h"

/* Where tables go. With no writer, rows are dropped. */
struct glh_row_sink {
    struct glh_writer *writer;
    struct glh_metadata_entry *lost_rows; /* made early, since a full file has no room for it */
    uint32_t dump;                        /* for the tables that have that column */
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

void glh_cells_add_object(struct glh_cells *row, glh_object_id object_id); /* target owner offset */
void glh_cells_add_instruction(struct glh_cells *row,
                               glh_instruction_id place); /* module instruction */

struct glh_table_form {
    const char *name, *columns;
    uint32_t key_columns;
    void (*add_keys)(struct glh_cells *row, struct glh_row_key key);
    bool has_dump; /* as its first column, which `add_keys` leaves out */
};

/* GLH_FORM(SETS, add_keys) is the form of GLH_TABLE_SETS. */
#define GLH_FORM(NAME, ...)                                                                        \
    ((struct glh_table_form){GLH_TABLE_##NAME, GLH_##NAME##_COLUMNS, GLH_##NAME##_KEYS,            \
                             __VA_ARGS__})

/* The keys of a table that has just one. */
static inline void glh_cells_add_first_word(struct glh_cells *row, struct glh_row_key key)
{
    glh_cells_add(row, key.a);
}

/* Writes the rows that have counted something, and zeroes them. The first words of each are the
 * table's values; any further ones are left alone. */
void glh_rows_flush(struct glh_row_sink *sink, const struct glh_table_form *form,
                    const struct glh_counts *counts);
