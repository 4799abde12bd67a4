/* Preloaded: reading the start of a file takes a quarter of a second. */
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread64(int file, void *to, size_t bytes, off_t offset)
{
    if (offset == 0)
        usleep(250000);
    return syscall(SYS_pread64, file, to, bytes, offset);
}
