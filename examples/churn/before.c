/* Follows Collatz's sequences. Each is kept in a list that is grown and then thrown away. */
#include <stdio.h>
#include <stdlib.h>

enum { STARTS = 600000 };

struct list {
    long *items;
    size_t count;
};

static void append(struct list *list, long item)
{
    list->items = realloc(list->items, (list->count + 1) * sizeof item);
    list->items[list->count++] = item;
}

int main(void)
{
    long middles = 0;
    for (long start = 2; start < STARTS; start++) {
        struct list path = {0};
        for (long n = start; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
            append(&path, n);
        middles += path.items[path.count / 2];
        free(path.items);
    }
    printf("the middles add up to %ld\n", middles);
}
