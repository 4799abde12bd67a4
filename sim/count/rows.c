#include "sim/count/rows.h"

void glh_cells_add_object(struct glh_cells *row, glh_object_id object_id)
{
    glh_cells_add(row, glh_object_id_target(object_id));
    glh_cells_add(row, glh_object_id_owner(object_id));
    bool has_offset =
        glh_object_id_module(object_id) || glh_object_id_target(object_id) == GLH_TARGET_STACK;
    glh_cells_add(row, has_offset ? object_id & GLH_OBJECT_OFFSET_MASK : 0);
}

void glh_cells_add_instruction(struct glh_cells *row, glh_instruction_id place)
{
    glh_cells_add(row, glh_module_id(glh_instruction_module(place)));
    glh_cells_add(row, glh_instruction_address(place));
}

struct flush {
    struct glh_row_sink *sink;
    const struct glh_table_form *form;
    size_t columns;
    struct glh_table_writer table;
    bool is_open;
};

static void flush_row(void *data, struct glh_row_key key, void *counted)
{
    struct flush *flush = data;
    const struct glh_table_form *form = flush->form;
    struct glh_writer *writer = flush->sink->writer;
    struct glh_cells row;
    row.count = 0;
    if (form->has_dump)
        glh_cells_add(&row, flush->sink->dump);
    form->add_keys(&row, key);
    uint64_t any = 0;
    for (uint64_t *value = counted; row.count < flush->columns; *value++ = 0) {
        any |= *value;
        glh_cells_add(&row, *value);
    }
    if (!any || !writer)
        return;
    flush->is_open = flush->is_open || glh_write_table(writer, &flush->table, form->name,
                                                       form->columns, form->key_columns);
    bool is_written = flush->is_open && glh_write_row(writer, &flush->table, row.cells);
    if (!is_written && flush->sink->lost_rows)
        flush->sink->lost_rows->number++;
}

void glh_rows_flush(struct glh_row_sink *sink, const struct glh_table_form *form,
                    const struct glh_counts *counts)
{
    struct flush flush = {sink, form, 1};
    for (const char *at = form->columns; *at; at++)
        flush.columns += *at == ' ';
    glh_counts_each(counts, flush_row, &flush);
}
