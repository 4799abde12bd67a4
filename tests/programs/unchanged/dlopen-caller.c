// Uses loader calls whose result depends on the caller ($ORIGIN, RTLD_NEXT) or on dlerror.
// Breaks a profiler that wraps dlopen or dlsym, or calls them behind the program's back.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

int main(void)
{
    printf("error at the start: %d\n", dlerror() != NULL);
    dlopen("./missing.so", RTLD_NOW);
    churn(50000);
    free(aligned_alloc(64, 64));
    printf("error kept: %d\n", dlerror() != NULL);
    printf("RTLD_NEXT starts after the program: %d\n",
           dlsym(RTLD_NEXT, "malloc") == dlsym(RTLD_DEFAULT, "malloc"));

    // A path to libm that only resolves from this program's own directory.
    struct link_map *libm;
    dlinfo(dlopen("libm.so.6", RTLD_NOW), RTLD_DI_LINKMAP, &libm);
    char *home = dirname(realpath("/proc/self/exe", NULL)), path[8192];
    snprintf(path, sizeof path, "$ORIGIN/..%s", strrchr(home, '/'));
    for (char *c = home; *c; c++)
        if (*c == '/')
            strcat(path, "/..");
    strcat(path, libm->l_name);
    printf("found through $ORIGIN: %d\n", dlopen(path, RTLD_NOW) != NULL);
    return 0;
}
