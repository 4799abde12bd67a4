#include "sampler/machine.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>

#include "arch_syscall.h"
#include "base/text.h"

bool glh_read_text(const char *path, char *text, size_t capacity)
{
    long file = GLH_SYSCALL(__NR_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    memset(text, 0, capacity);
    long length = GLH_SYSCALL(__NR_read, file, text, capacity - 1);
    GLH_SYSCALL(__NR_close, file);
    for (long end = length; end > 0 && text[end - 1] <= ' '; end--)
        text[end - 1] = '\0';
    return length >= 0;
}

static unsigned digit_of(char character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    character |= 'a' - 'A';
    return character >= 'a' ? character - 'a' + 10 : UINT8_MAX;
}

bool glh_scan_number(const char **text, uint64_t *number)
{
    unsigned base = (*text)[0] == '0' && digit_of((*text)[1]) == digit_of('x') ? 16 : 10;
    const char *first = *text + (base == 16 ? 2 : 0);
    *number = 0;
    for (*text = first; digit_of(**text) < base; ++*text)
        *number = *number * base + digit_of(**text);
    return *text > first;
}

int64_t glh_kernel_setting(const char *name, int64_t otherwise)
{
    char path[64], content[32];
    struct glh_text text = GLH_TEXT(path);
    glh_text_add(&text, "/proc/sys/kernel/");
    glh_text_add(&text, name);
    if (!glh_read_text(path, content, sizeof content))
        return otherwise;
    const char *digits = content + (content[0] == '-');
    uint64_t number;
    if (!glh_scan_number(&digits, &number))
        return otherwise;
    return content[0] == '-' ? -(int64_t)number : (int64_t)number;
}

/* prctl could tell whether there is a filter, but the filter might kill us for asking. */
uint32_t glh_seccomp_filters(void)
{
    static const char label[] = "\nSeccomp_filters:\t";
    char status[4096];
    if (!glh_read_text("/proc/thread-self/status", status, sizeof status))
        return GLH_UNKNOWN_FILTERS;
    const char *line = strstr(status, label);
    if (!line) /* a kernel without seccomp, if the file was read as far as that */
        return strstr(status, "\nCpus_allowed:") && !strstr(status, "\nSeccomp:\t2")
                   ? 0
                   : GLH_UNKNOWN_FILTERS;
    const char *digits = line + strlen(label);
    uint64_t filters;
    return glh_scan_number(&digits, &filters) ? (uint32_t)filters : GLH_UNKNOWN_FILTERS;
}

static long noted_mode;

void glh_note_seccomp_mode(void)
{
    noted_mode = GLH_SYSCALL(__NR_prctl, PR_GET_SECCOMP);
}

bool glh_seccomp_mode_changed(void)
{
    return GLH_SYSCALL(__NR_prctl, PR_GET_SECCOMP) != noted_mode;
}
