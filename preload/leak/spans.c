#include "preload/leak/spans.h"

#include <string.h>

#include "preload/core/memory.h"

bool glh_scan_lacks_memory;

void *glh_scan_allocate(size_t bytes)
{
    void *memory = glh_allocate(bytes);
    glh_scan_lacks_memory |= !memory;
    return memory;
}

void glh_spans_reserve(struct glh_spans *spans, size_t capacity)
{
    struct glh_span *items = glh_scan_allocate(capacity * sizeof *items);
    if (!items)
        return;
    if (spans->count)
        memcpy(items, spans->items, spans->count * sizeof *items);
    spans->items = items;
    spans->capacity = capacity;
}

void glh_spans_add(struct glh_spans *spans, uintptr_t start, uintptr_t end)
{
    if (spans->count == spans->capacity && !glh_scan_lacks_memory)
        glh_spans_reserve(spans, 2 * spans->capacity + 64);
    if (spans->count < spans->capacity)
        spans->items[spans->count++] = (struct glh_span){start, end};
}

static size_t end_of_run(const struct glh_spans *spans, size_t first)
{
    size_t end = GLH_MIN(first + 1, spans->count);
    while (end < spans->count && spans->items[end - 1].start <= spans->items[end].start)
        end++;
    return end;
}

static void merge_runs_in_pairs(const struct glh_spans *spans, struct glh_span *to)
{
    const struct glh_span *from = spans->items;
    for (size_t left = 0; left < spans->count;) {
        size_t middle = end_of_run(spans, left), right = middle, end = end_of_run(spans, middle);
        while (left < middle || right < end) {
            bool is_left = right == end || (left < middle && from[left].start <= from[right].start);
            *to++ = from[is_left ? left++ : right++];
        }
        left = end;
    }
}

void *glh_spans_sort(struct glh_spans *spans)
{
    struct glh_span *spare = glh_scan_allocate(spans->capacity * sizeof *spare);
    while (spare && end_of_run(spans, 0) < spans->count) {
        struct glh_span *merged = spare;
        merge_runs_in_pairs(spans, merged);
        spare = spans->items;
        spans->items = merged;
    }
    return spare;
}

void glh_spans_join(struct glh_spans *spans)
{
    glh_spans_sort(spans);
    size_t count = 0;
    GLH_EACH_SPAN (span, spans) {
        if (count && span->start <= spans->items[count - 1].end)
            spans->items[count - 1].end = GLH_MAX(spans->items[count - 1].end, span->end);
        else
            spans->items[count++] = *span;
    }
    spans->count = count;
}

bool glh_spans_hold(const struct glh_spans *spans, uintptr_t address)
{
    size_t rank = glh_spans_rank(spans->items, spans->count, address);
    return rank && address < spans->items[rank - 1].end;
}

bool glh_spans_next_gap(const struct glh_spans *spans, struct glh_span *rest, struct glh_span *gap)
{
    size_t next = glh_spans_rank(spans->items, spans->count, rest->start);
    if (next)
        rest->start = GLH_MAX(rest->start, spans->items[next - 1].end);
    for (; next < spans->count && spans->items[next].start <= rest->start; next++)
        rest->start = GLH_MAX(rest->start, spans->items[next].end);
    *gap = *rest;
    if (next < spans->count)
        gap->end = GLH_MIN(gap->end, spans->items[next].start);
    rest->start = gap->end;
    return gap->start < gap->end;
}
