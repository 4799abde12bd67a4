/* Lists of address ranges, in the library's own memory. */
#pragma once
#include "preload/core/base.h"

struct glh_span {
    uintptr_t start, end;
};

struct glh_spans {
    struct glh_span *items;
    size_t count, capacity;
};

/* Zeroed memory, or NULL. One failure spoils the whole scan, so callers need not pass it on. */
void *glh_scan_allocate(size_t bytes);
extern GLH_PRIVATE bool glh_scan_lacks_memory;

void glh_spans_reserve(struct glh_spans *spans, size_t capacity);
void glh_spans_add(struct glh_spans *spans, uintptr_t start, uintptr_t end);

/* By start; linear for a list that is a few sorted runs. Returns spare memory of the list's size.
 */
void *glh_spans_sort(struct glh_spans *spans);

/* Sorts, and makes one span of those that overlap. */
void glh_spans_join(struct glh_spans *spans);

/* How many of the sorted items start at or before the address. */
static inline size_t glh_spans_rank(const struct glh_span *items, size_t count, uintptr_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (items[middle].start <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static inline bool glh_span_holds(struct glh_span span, uintptr_t address)
{
    return address - span.start < span.end - span.start;
}

/* These need sorted spans that do not overlap. */
bool glh_spans_hold(const struct glh_spans *spans, uintptr_t address);

/* Takes from the front of `rest` the next part that no span covers; false if there is none. */
bool glh_spans_next_gap(const struct glh_spans *spans, struct glh_span *rest, struct glh_span *gap);

#define GLH_EACH_SPAN(span, spans)                                                                 \
    for (const struct glh_span *(span) = (spans)->items;                                           \
         (span) && (span) < (spans)->items + (spans)->count; (span)++)
