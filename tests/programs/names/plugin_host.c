/* plugin_host now|deep|deep-lazy|namespace LIBRARY: loads a library and calls its work(). */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    int flags = (strstr(argv[1], "lazy") ? RTLD_LAZY : RTLD_NOW) |
                (strstr(argv[1], "deep") ? RTLD_DEEPBIND : 0);
    void *plugin = strstr(argv[1], "namespace") ? dlmopen(LM_ID_NEWLM, argv[2], flags)
                                                : dlopen(argv[2], flags);
    if (!plugin) {
        puts(dlerror());
        return 1;
    }
    long (*work)(void) = (long (*)(void))dlsym(plugin, "work");
    return work() == 0 || dlclose(plugin);
}
