/* Frames of many shapes, for a build with no unwind tables. */
#include <alloca.h>
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noinline))

void *volatile sink;
volatile int size = 40;

FRAME int checked(int bytes)
{
    if (!(sink = malloc(bytes)))
        abort();
    return size;
}

FRAME int looping(int rounds)
{
    int sum = 0;
    for (int i = 0; i < rounds; i++)
        sum += i % 7 == 3 ? checked(5555) * sum : size;
    return sum;
}

FRAME int growing(int bytes)
{
    sink = memset(alloca(bytes), 0, bytes);
    return looping(4) + 1;
}

FRAME int aligned(void)
{
    _Alignas(64) char line[100000];
    sink = line;
    return growing(size) + 1;
}

int main(void)
{
    return aligned() < 0;
}
