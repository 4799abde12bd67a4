/* Leaves a heap of argv[1] blocks, linked at random, of which a quarter is lost. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct node {
    struct node *next, *other;
    uint64_t payload[3];
};

static struct node *volatile kept;

int main(int argc, char **argv)
{
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1, reachable = count - count / 4;
    struct node **nodes = malloc(count * sizeof(struct node *));
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++) {
        random = random * 6364136223846793005ULL + 1442695040888963407ULL;
        nodes[i] = malloc(sizeof(struct node));
        *nodes[i] = (struct node){i && i != reachable ? nodes[i - 1] : NULL,
                                  i ? nodes[(random >> 24) % i] : NULL,
                                  {random, i}};
    }
    kept = nodes[reachable - 1];
    explicit_bzero(nodes,
                   count * sizeof(struct node *)); /* freed, it would hide the scan's memory */
    return 0;
}
