/* One list is reused for every sequence, and doubles when it is full. */
#include <stdio.h>
#include <stdlib.h>

enum { STARTS = 600000 };

struct list {
    long *items;
    size_t count, capacity;
};

static void append(struct list *list, long item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 16;
        list->items = realloc(list->items, list->capacity * sizeof item);
    }
    list->items[list->count++] = item;
}

int main(void)
{
    long middles = 0;
    struct list path = {0};
    for (long start = 2; start < STARTS; start++) {
        path.count = 0;
        for (long n = start; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
            append(&path, n);
        middles += path.items[path.count / 2];
    }
    free(path.items);
    printf("the middles add up to %ld\n", middles);
}
