// Keeps an alternate stack of the traditional minimum, too small for a sample, and computes for a
// while. Breaks a sampler whose signal is delivered on whatever alternate stack the program has.
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    size_t page = getpagesize();
    char *area = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(area, page, PROT_NONE);
    if (sigaltstack(&(stack_t){.ss_sp = area + page, .ss_size = 2048}, NULL))
        return puts("the kernel refuses so small a stack"), 77;
    for (volatile int i = 0; i < 200000000; i++) {
    }
    stack_t now;
    sigaltstack(NULL, &now);
    printf("%zu bytes, %s\n", now.ss_size, now.ss_sp == area + page ? "mine" : "foreign");
    return 0;
}
