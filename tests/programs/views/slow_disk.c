/* Preloaded: the first pread takes two and a half seconds. */
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread64(int file, void *to, size_t bytes, off_t offset)
{
    static int calls;
    if (calls++ == 0)
        usleep(2500000);
    return syscall(SYS_pread64, file, to, bytes, offset);
}
