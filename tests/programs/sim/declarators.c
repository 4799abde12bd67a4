/* Members whose declarations a type's plain name does not give back. */
#include <stdlib.h>

struct device {
    const char *const label;
    int (*probe)(struct device *, const char *, ...);
    void (*handlers[2])(void);
    double (*rows)[4];
    volatile int state[2][3];
    _Atomic int users;
    unsigned int mode : 3;
    int uses;
};

int main(void)
{
    struct device *devices = calloc(5000, sizeof *devices);
    for (int i = 0; i < 100000; i++)
        ((volatile struct device *)devices)[i % 5000].uses++;
    free(devices);
}
