/* Keeps this many small blocks, and prints its resident anonymous memory in KiB. */
#include <stdio.h>
#include <stdlib.h>

#include "workload.h"

int main(int argc, char **argv)
{
    for (long i = argc > 1 ? atol(argv[1]) : 0; i > 0; i--) {
        long *block = malloc(24);
        *block = i;
        USE(block);
    }
    FILE *status = fopen("/proc/self/smaps_rollup", "r");
    char line[256];
    long kib = 0;
    while (fgets(line, sizeof line, status) && sscanf(line, "Anonymous: %ld", &kib) != 1)
        continue;
    printf("%ld\n", kib);
    return 0;
}
