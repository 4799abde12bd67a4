#include "preload/core/mounts.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/number.h"
#include "base/text.h"
#include "format/mounts.h"
#include "preload/core/environment.h"
#include "preload/core/output.h"
#include "preload/core/state.h"

enum { MOST_MOUNTS = 256 };

/* From a container, the launcher may be out of sight or out of bounds. */
static bool shares_mounts_with_launcher(void)
{
    const char *run = glh_variable(GLH_RUN_VARIABLE), *pid = run ? strchr(run, ':') : NULL;
    uint64_t launcher = 0;
    if (!pid++ || !glh_scan_digits(&pid, 16, &launcher))
        return true;
    char chars[64];
    struct glh_text path = GLH_TEXT(chars);
    glh_text_add(&path, "/proc/");
    glh_text_add_number(&path, launcher);
    glh_text_add(&path, "/ns/mnt");
    struct stat own = {0}, other = {0};
    GLH_SYSCALL(__NR_newfstatat, AT_FDCWD, "/proc/self/ns/mnt", &own, 0);
    GLH_SYSCALL(__NR_newfstatat, AT_FDCWD, chars, &other, 0);
    return own.st_ino == other.st_ino;
}

/* Only an overlay's options say where its files are. Others' may name hosts and users. */
static bool write_mount(char *line, size_t number)
{
    char *type = strstr(line, " - ");
    if (!type || strstr(line, " /proc") || strstr(line, " /sys") || strstr(line, " /dev/pts"))
        return false;
    if (strncmp(type, " - overlay ", strlen(" - overlay ")) != 0)
        *type = '\0';
    char chars[32];
    struct glh_text key = GLH_TEXT(chars);
    glh_text_add(&key, GLH_META_MOUNT_PREFIX);
    glh_text_add_number(&key, number);
    glh_output_metadata(chars, line, number);
    return true;
}

void glh_mounts_write(void)
{
    static char text[2 * GLH_MAX_TEXT_BYTES];
    if (glh_process.files_forbidden || shares_mounts_with_launcher())
        return;
    long file = GLH_SYSCALL(__NR_openat, AT_FDCWD, "/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    size_t held = 0, written = 0;
    for (long bytes; written < MOST_MOUNTS &&
                     (bytes = GLH_SYSCALL(__NR_read, file, text + held, sizeof text - held)) > 0;) {
        char *line = text, *end = text + held + bytes;
        for (char *stop; (stop = memchr(line, '\n', end - line)); line = stop + 1) {
            *stop = '\0';
            written += write_mount(line, written);
        }
        held = (size_t)(end - line) % sizeof text;
        memmove(text, line, held);
    }
    GLH_SYSCALL(__NR_close, file);
}
