/* One object from many call stacks. The one that fills the heap costs no time, and a list is lost.
 */
#include <stdlib.h>

struct link {
    struct link *volatile next;
    char payload[1 << 20];
};

__attribute__((noinline)) static void fetch(size_t bytes)
{
    volatile char *buffer = malloc(bytes);
    for (int i = 0; i < (bytes < 100 ? 2000 : 1); i++)
        buffer[i % 8] = 1;
    free((void *)buffer);
}

#define USER(name, bytes)                                                                          \
    __attribute__((noinline)) static void name(void)                                               \
    {                                                                                              \
        fetch(bytes);                                                                              \
    }

USER(first, 8)
USER(second, 16)
USER(third, 24)
USER(fourth, 32)
USER(fifth, 40)
USER(sixth, 48)
USER(hoard, 80 << 20)

__attribute__((noinline)) static void lose_list(void)
{
    struct link *volatile head = malloc(16);
    struct link *chain = NULL;
    for (int i = 0; i < 5; i++) {
        struct link *link = calloc(1, sizeof *link);
        link->next = chain;
        chain = link;
    }
    *(struct link *volatile *)head = chain;
    head = NULL;
}

int main(void)
{
    void (*const users[])(void) = {second, third, fourth, fifth, sixth, hoard};
    lose_list();
    first(), first(); /* two calls that read the same */
    for (volatile size_t i = 0; i < sizeof users / sizeof *users; i++)
        users[i]();
    return 0;
}
