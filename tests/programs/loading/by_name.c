/* Calls mimalloc by its own names. */
#include <stddef.h>

void *mi_calloc(size_t, size_t), *mi_malloc_aligned(size_t, size_t), *mi_realloc(void *, size_t);
void *mi_heap_new(void), *mi_heap_malloc(void *, size_t);
void mi_free(void *), mi_heap_destroy(void *);

int main(void)
{
    long *counters = mi_calloc(1000, sizeof *counters); /* @zeroed */
    void *line = mi_malloc_aligned(640, 64);            /* @aligned */
    long *grown = mi_realloc(counters, 9000);           /* @grown */
    mi_free(grown);
    mi_free(line);
    void *heap = mi_heap_new();
    for (int i = 0; i < 10; i++)
        mi_heap_malloc(heap, 200); /* @in_heap */
    mi_heap_destroy(heap);
    return 0;
}
