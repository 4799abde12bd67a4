/* Gives each of its arguments as a name to a block of its own, and reads the blocks. */
#include <stdlib.h>

#include "glheap.h"

enum { WORDS = 1 << 14 };

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        volatile long *block = calloc(WORDS, sizeof *block);
        glheap_name((void *)block, argv[i]);
        for (int word = 0; word < WORDS; word++)
            block[word] += word; /* @hot <!-- </script><img src=x onerror=alert(1)> &amp; */
    }
    return 0;
}
