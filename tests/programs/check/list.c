/* A list whose head is lost. */
#include <stdlib.h>

struct link {
    struct link *next;
    long value;
};

static struct link *volatile head;

__attribute__((noipa)) static void push(void)
{
    struct link *link = calloc(1, sizeof *link);
    link->next = head;
    head = link;
}

int main(void)
{
    for (int i = 0; i < 5; i++)
        push();
    head = NULL;
}
