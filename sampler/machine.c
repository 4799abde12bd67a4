#include "sampler/machine.h"

#include <string.h>
#include <sys/prctl.h>

#include "arch_syscall.h"
#include "base/number.h"
#include "base/small_file.h"
#include "base/text.h"

int64_t glh_kernel_setting(const char *name, int64_t otherwise)
{
    char path[64], content[32];
    struct glh_text text = GLH_TEXT(path);
    glh_text_add(&text, "/proc/sys/kernel/");
    glh_text_add(&text, name);
    if (glh_read_small_file(path, content, sizeof content) < 0)
        return otherwise;
    const char *digits = content + (content[0] == '-');
    uint64_t number;
    if (!glh_scan_number(&digits, 10, &number))
        return otherwise;
    return content[0] == '-' ? -(int64_t)number : (int64_t)number;
}

/* prctl could tell whether there is a filter, but the filter might kill us for asking. */
uint32_t glh_seccomp_filters(void)
{
    static const char label[] = "\nSeccomp_filters:\t";
    char status[4096];
    if (glh_read_small_file("/proc/thread-self/status", status, sizeof status) < 0)
        return GLH_UNKNOWN_FILTERS;
    const char *line = strstr(status, label);
    if (!line) /* a kernel without seccomp, if the file was read as far as that */
        return strstr(status, "\nCpus_allowed:") && !strstr(status, "\nSeccomp:\t2")
                   ? 0
                   : GLH_UNKNOWN_FILTERS;
    const char *digits = line + strlen(label);
    uint64_t filters;
    return glh_scan_number(&digits, 10, &filters) ? (uint32_t)filters : GLH_UNKNOWN_FILTERS;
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
