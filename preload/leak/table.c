#include "preload/leak/table.h"

#include "preload/core/output.h"

enum { CONTEXT, KIND, HOLDER, BYTES, BLOCKS, COLUMNS };

struct row {
    struct glh_link link;
    struct row *next_of_kind;
    uint64_t cells[COLUMNS];
};

struct totals {
    struct glh_link buckets[1 << 16];
    struct row *of_kind[GLH_LEAK_KIND_COUNT];
};

static struct row *row_for(struct totals *totals, uint64_t context, uint64_t kind, uint64_t holder)
{
    struct glh_link *bucket = GLH_BUCKET(totals->buckets, holder << 32 | context << 2 | kind);
    GLH_EACH_LINKED (struct row, row, bucket)
        if (row->cells[CONTEXT] == context && row->cells[KIND] == kind &&
            row->cells[HOLDER] == holder)
            return row;
    struct row *row = glh_scan_allocate(sizeof *row);
    if (!row)
        return NULL;
    *row = (struct row){.next_of_kind = totals->of_kind[kind], .cells = {context, kind, holder}};
    totals->of_kind[kind] = row;
    glh_push(bucket, &row->link);
    return row;
}

static void add_block(struct totals *totals, const struct glh_heap_graph *graph, size_t block)
{
    const struct glh_context *context = glh_graph_context(graph, block);
    if (!context)
        return;
    uint8_t kind = graph->kinds[block];
    const struct glh_context *holder =
        kind == GLH_LEAK_INDIRECT ? glh_graph_context(graph, graph->holders[block]) : NULL;
    struct row *row = row_for(totals, context->id, kind, holder ? holder->id : 0);
    if (row) {
        row->cells[BYTES] += graph->blocks.items[block].end - graph->blocks.items[block].start;
        row->cells[BLOCKS]++;
    }
}

bool glh_leak_table_write(const struct glh_heap_graph *graph, bool *has_leaks)
{
    struct totals *totals = glh_scan_allocate(sizeof *totals);
    for (size_t block = 0; block < graph->blocks.count && !glh_scan_lacks_memory; block++)
        add_block(totals, graph, block);
    struct glh_table_writer table;
    if (glh_scan_lacks_memory || !glh_write_table(&glh_output.writer, &table, GLH_TABLE_LEAKS,
                                                  GLH_LEAKS_COLUMNS, GLH_LEAKS_KEYS))
        return false;
    *has_leaks = totals->of_kind[GLH_LEAK_LOST] || totals->of_kind[GLH_LEAK_POSSIBLE];
    for (enum glh_leak_kind kind = 0; kind < GLH_LEAK_KIND_COUNT; kind++)
        for (const struct row *row = totals->of_kind[kind]; row; row = row->next_of_kind)
            if (!glh_write_row(&glh_output.writer, &table, row->cells))
                return false;
    return true;
}
