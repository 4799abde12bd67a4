/* The table is flat: a key lies in its slot, or in the next that was free. */
#include <stdio.h>
#include <stdlib.h>

enum { VISITORS = 6000000, VISITS = 4000000, SLOT_BITS = 22 };

static struct visitor {
    long key, visits;
} slots[1 << SLOT_BITS];

static struct visitor *visitor_of(long key)
{
    size_t slot = key * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);
    while (slots[slot].key && slots[slot].key != key)
        slot = (slot + 1) % (1 << SLOT_BITS);
    slots[slot].key = key;
    return &slots[slot];
}

int main(void)
{
    long repeats = 0;
    for (long i = 0; i < VISITS; i++)
        repeats += visitor_of(1 + random() % VISITORS)->visits++;
    printf("%ld\n", repeats);
}
