/* Confines itself through libseccomp, which installs its filter with syscall(). */
#include <seccomp.h>
#include <stdlib.h>
#include <unistd.h>

#include "workload.h"

int main(void)
{
    const int allowed[] = {SCMP_SYS(write), SCMP_SYS(brk), SCMP_SYS(exit_group)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0);
    if (seccomp_load(filter) != 0)
        return 1;
    for (int round = 0; round < 5000000; round++) {
        void *block = malloc(100);
        USE(block);
        free(block);
    }
    return write(STDOUT_FILENO, "confined\n", 9) != 9;
}
