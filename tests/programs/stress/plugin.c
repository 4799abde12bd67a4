#include <stdlib.h>

void *volatile kept;

#ifdef OTHER
void serve(size_t bytes)
{
    free(kept = malloc(bytes)); /* @other */
    kept = NULL;
}
#else
void serve(size_t bytes)
{
    free(kept = malloc(bytes)); /* @plugin */
    kept = NULL;
}
#endif
