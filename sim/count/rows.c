#include "sim/count/rows.h"

void glh_cells_add_subject(struct glh_cells *row, glh_subject subject)
{
    glh_cells_add(row, glh_subject_target(subject));
    glh_cells_add(row, glh_subject_owner(subject));
    glh_cells_add(row, glh_subject_module(subject) ? subject & ((1ULL << 44) - 1) : 0);
}

void glh_cells_add_place(struct glh_cells *row, glh_place_id place)
{
    glh_cells_add(row, glh_module_id(glh_place_module(place)));
    glh_cells_add(row, glh_place_address(place));
}

struct move {
    struct glh_row_sink *sink;
    const struct glh_table_form *form;
    size_t columns;
    struct glh_table_writer table;
    bool is_open;
};

static void move_row(void *data, struct glh_key key, void *counted)
{
    struct move *move = data;
    const struct glh_table_form *form = move->form;
    struct glh_writer *writer = move->sink->writer;
    struct glh_cells row;
    row.count = 0;
    form->add_keys(&row, key);
    uint64_t any = 0;
    for (uint64_t *value = counted; row.count < move->columns; *value++ = 0) {
        any |= *value;
        glh_cells_add(&row, *value);
    }
    if (!any || !writer)
        return;
    move->is_open = move->is_open || glh_write_table(writer, &move->table, form->name,
                                                     form->columns, form->key_columns);
    bool is_written = move->is_open && glh_write_row(writer, &move->table, row.cells);
    if (!is_written && move->sink->lost_rows)
        move->sink->lost_rows->number++;
}

void glh_rows_move(struct glh_row_sink *sink, const struct glh_table_form *form,
                   const struct glh_counts *counts)
{
    struct move move = {sink, form, 1};
    for (const char *at = form->columns; *at; at++)
        move.columns += *at == ' ';
    glh_counts_each(counts, move_row, &move);
}
