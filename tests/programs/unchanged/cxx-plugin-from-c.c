// A C program that loads the C++ runtime privately, as a plugin would, and uses operator new.
// Breaks an operator new wrapper that looks for the real one only in the global scope.
#include <dlfcn.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static jmp_buf out_of_memory;

static void give_up(void)
{
    longjmp(out_of_memory, 1);
}

int main(void)
{
    void *runtime = dlopen("libstdc++.so.6", RTLD_NOW | RTLD_LOCAL);
    if (!runtime)
        return puts("no libstdc++"), 77;
    void *(*new_array)(size_t) = dlsym(runtime, "_Znam");
    void (*delete_array)(void *) = dlsym(runtime, "_ZdaPv");
    void *(*set_new_handler)(void (*)(void)) = dlsym(runtime, "_ZSt15set_new_handlerPFvvE");

    long sum = 0;
    for (int i = 0; i < 200000; i++) {
        char *block = memset(new_array(20000), i % 100, 20000);
        sum += block[i % 20000];
        delete_array(block);
    }
    printf("sum %ld\n", sum);
    set_new_handler(give_up);
    if (setjmp(out_of_memory) == 0)
        printf("unexpected block %p\n", new_array(SIZE_MAX / 2));
    else
        puts("the new handler ran");
    return 0;
}
