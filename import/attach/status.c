#include "import/attach/status.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum { STATE, FLAGS = 6, MINOR = 7, MAJOR = 9, USER = 11, SYSTEM = 12, THREADS = 17, BIRTH = 19 };
enum { KERNEL_THREAD = 0x200000 };

char *glh_proc_text(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

bool glh_status_read(pid_t pid, struct glh_process_status *status)
{
    g_autofree char *text = glh_proc_text(pid, "stat");
    const char *name_end = text ? strrchr(text, ')') : NULL;
    g_auto(GStrv) fields = name_end ? g_strsplit(name_end + 2, " ", 0) : NULL;
    if (!fields || g_strv_length(fields) <= BIRTH)
        return false;
    uint64_t numbers[BIRTH + 1], tick_ns = 1000000000 / sysconf(_SC_CLK_TCK);
    for (int i = 0; i <= BIRTH; i++)
        numbers[i] = g_ascii_strtoull(fields[i], NULL, 10);
    *status = (struct glh_process_status){.is_kernel_thread = numbers[FLAGS] & KERNEL_THREAD,
                                          .has_exited =
                                              strchr("ZX", *fields[STATE]) && numbers[THREADS] <= 1,
                                          .user_ns = numbers[USER] * tick_ns,
                                          .system_ns = numbers[SYSTEM] * tick_ns,
                                          .page_faults = numbers[MINOR] + numbers[MAJOR],
                                          .birth = numbers[BIRTH]};
    return true;
}

static void add_id(GArray *ids, const char *text)
{
    pid_t id = (pid_t)strtol(text, NULL, 10);
    if (id > 0)
        g_array_append_val(ids, id);
}

GArray *glh_threads_of(pid_t pid)
{
    GArray *threads = g_array_new(false, false, sizeof(pid_t));
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        add_id(threads, name);
    return threads;
}

GArray *glh_children_of(pid_t pid, pid_t tid)
{
    GArray *children = g_array_new(false, false, sizeof(pid_t));
    g_autofree char *name = g_strdup_printf("task/%d/children", tid);
    g_autofree char *text = glh_proc_text(pid, name);
    g_auto(GStrv) words = g_strsplit(text ?: "", " ", 0);
    for (char **word = words; *word; word++)
        add_id(children, *word);
    return children;
}

pid_t glh_process_of_thread(pid_t tid)
{
    g_autofree char *text = glh_proc_text(tid, "status");
    const char *line = text ? strstr(text, "\nTgid:") : NULL;
    return line ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : 0;
}
