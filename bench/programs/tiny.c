/* Holds ten million blocks of 16 bytes. */
#include <stdlib.h>

void *volatile last;

int main(void)
{
    for (int i = 0; i < 10000000; i++) {
        void **block = malloc(16);
        *block = last;
        last = block;
    }
    return 0;
}
