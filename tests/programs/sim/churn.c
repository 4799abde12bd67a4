/* Allocates and frees as many blocks as its argument says. */
#include <stdlib.h>

#include "workload.h"

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        void *block = malloc(40);
        USE(block);
        free(block);
    }
    return 0;
}
