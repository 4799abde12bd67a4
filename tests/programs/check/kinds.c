/* glheap check
 * The other kinds of error, in heap blocks, globals and locals. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct order {
    int quantity;
    double price;
};

struct order table[4];
char title[32] = "a title of some length";
static volatile double sink;
static void *volatile passed;

__attribute__((noipa)) static void release(void *block)
{
    free(block); /* error: bad-free table price */
    sink = 0;
}

__attribute__((noipa)) static void step_back(struct order *list, int times)
{
    for (int i = 0; i < times; i++) {
        sink = ((volatile struct order *)list)[-1].price; /* error: overflow before price */
    }
}

__attribute__((noipa)) static void decide(const struct order *one)
{
    if (one->quantity) /* error: uninitialised fresh */
        sink = 1;
}

__attribute__((noipa, optimize("O0"))) static void decide_locally(void)
{
    struct order draft;
    if (draft.quantity > 3) /* error: uninitialised draft quantity */
        sink = 2;
}

__attribute__((noipa)) static void fill(struct order *one)
{
    one->price = sink;
}

__attribute__((noipa)) static void lose(void)
{
    struct order *dropped = malloc(sizeof *dropped); /* error: leak dropped */
    fill(dropped);
    fill(dropped);
}

int main(int argc, char **argv)
{
    (void)argv;
    struct order *before = calloc(6, sizeof *before);
    struct order *fresh = malloc(sizeof *fresh);
    struct order *sent = malloc(2 * sizeof *sent);
    release(&table[1].price);
    step_back(before, 500);
    decide(fresh);
    decide_locally();
    memset(sent, 0, 24);
    sink = (double)write(2, sent, 2 * sizeof *sent); /* error: uninitialised sent price */
    passed = strncpy(title + 1, title, 8 + argc);    /* error: overlap title */
    for (int i = 0; i < 3; i++)
        lose();
    free(before);
    free(fresh);
    free(sent);
}
