#include <dlfcn.h>
#include <stdlib.h>

int main(void)
{
    void *plugin = dlopen("./libfrees.so", RTLD_LAZY | RTLD_DEEPBIND);
    void (*consume)(void *) = (void (*)(void *))dlsym(plugin, "consume");
    for (int i = 0; i < 100; i++)
        consume(malloc(1000 + 100 * i)); /* @message */
    return 0;
}
