#include <stdlib.h>

#ifdef OTHER
void *volatile other;

void serve(size_t bytes)
{
    free(other = malloc(bytes)); /* @other */
    other = NULL;
}
#else
void *volatile kept;

void serve(size_t bytes)
{
    free(kept = malloc(bytes)); /* @plugin */
    kept = NULL;
}
#endif
