#include "import/perf/order.h"

#include "import/perf/header.h"
#include "util/each.h"

/* Bounds the memory for a file that has no rounds. */
enum { MOST_WAITING_BYTES = 128 << 20 };

struct waiting {
    uint64_t time_ns;
    const struct perf_event_attr *event;
    struct perf_event_header *record;
};

struct glh_perf_order glh_perf_order_new(glh_perf_visitor *visit, void *context)
{
    return (struct glh_perf_order){visit, context,
                                   g_array_new(false, false, sizeof(struct waiting))};
}

static int by_time(const void *left, const void *right)
{
    const struct waiting *a = left, *b = right;
    return GLH_ORDER(a->time_ns, b->time_ns);
}

static void visit_until(struct glh_perf_order *order, uint64_t time_ns)
{
    g_array_sort(order->waiting, by_time); /* stable */
    guint visited = 0;
    GLH_EACH (struct waiting, next, order->waiting) {
        if (next->time_ns > time_ns)
            break;
        order->visit(order->context, next->event, next->record);
        order->waiting_bytes -= sizeof *next + next->record->size;
        g_free(next->record);
        visited++;
    }
    if (visited)
        g_array_remove_range(order->waiting, 0, visited);
}

void glh_perf_order_add(struct glh_perf_order *order, const struct perf_event_attr *event,
                        const struct perf_event_header *record)
{
    struct waiting waiting = {glh_perf_time_of(event, record), event,
                              g_memdup2(record, record->size)};
    g_array_append_val(order->waiting, waiting);
    order->latest_ns = MAX(order->latest_ns, waiting.time_ns);
    order->waiting_bytes += sizeof waiting + record->size;
    if (order->waiting_bytes > MOST_WAITING_BYTES)
        visit_until(order, UINT64_MAX);
}

/* Nothing that is still to come is older than the end of the round before this one. */
void glh_perf_order_end_round(struct glh_perf_order *order)
{
    visit_until(order, order->settled_ns);
    order->settled_ns = order->latest_ns;
}

void glh_perf_order_finish(struct glh_perf_order *order)
{
    visit_until(order, UINT64_MAX);
    g_array_unref(order->waiting);
}
