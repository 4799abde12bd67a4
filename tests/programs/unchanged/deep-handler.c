// Asks for SA_ONSTACK with no alternate stack, so its handler counts on the room of the ordinary
// one. Breaks a sampler that installs a small alternate stack of its own.
#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t touched;

static void handler(int number)
{
    volatile char buffer[1 << 20];
    for (int at = sizeof buffer - 1; at >= 0; at -= 512) {
        buffer[at] = (char)number;
        touched++;
    }
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    for (int i = 0; i < 10000; i++)
        raise(SIGUSR1);
    printf("%d touches\n", touched);
    return 0;
}
