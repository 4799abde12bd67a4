/* fake_kernel LOG RULE... -- COMMAND...
 *
 * Runs a command and answers its calls of perf_event_open in the kernel's place. Each call's attr
 * is appended to LOG as a line of JSON. A rule is CONDITIONS:ANSWER, and the first that fits holds.
 * CONDITIONS are any of type=N, config=N and precise=N between commas. ANSWER is an error number,
 * "ring" for a plain file in place of an event, "unmappable", or "faults" to count page faults in
 * place of what was asked for. With no rule that fits, the real kernel answers.
 * The rule "kill" makes the call fatal, as some seccomp filters do. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static char **rules;
static FILE *log_file;
static int channel[2];

static bool fits(const char *rule, const char *name, unsigned long long value)
{
    const char *condition = strstr(rule, name);
    return !condition || strtoull(condition + strlen(name), NULL, 0) == value;
}

static const char *answer_for(const struct perf_event_attr *attr)
{
    for (char **rule = rules; strcmp(*rule, "--") != 0; rule++) {
        if (fits(*rule, "type=", attr->type) && fits(*rule, "config=", attr->config) &&
            fits(*rule, "precise=", attr->precise_ip))
            return strchr(*rule, ':') + 1;
    }
    return NULL;
}

static void write_log(const struct perf_event_attr *attr, const __u64 *arguments)
{
#define FIELD(name) fprintf(log_file, "\"" #name "\": %llu, ", (unsigned long long)attr->name)
    fputc('{', log_file);
    FIELD(type), FIELD(config), FIELD(config1), FIELD(config2), FIELD(precise_ip), FIELD(freq);
    FIELD(sample_freq), FIELD(sample_type), FIELD(exclude_kernel), FIELD(exclude_hv);
    FIELD(exclude_guest), FIELD(exclude_host), FIELD(exclude_idle), FIELD(wakeup_events);
    FIELD(watermark), FIELD(inherit), FIELD(enable_on_exec);
    FIELD(disabled), FIELD(pinned);
    fprintf(log_file, "\"pid\": %d, \"cpu\": %d, \"grouped\": %d}\n", (int)arguments[1],
            (int)arguments[2], (int)arguments[3] >= 0);
    fflush(log_file);
}

static int open_stand_in(const char *answer, struct perf_event_attr *attr, pid_t task)
{
    if (strcmp(answer, "unmappable") == 0)
        return open("/dev/null", O_RDONLY);
    if (strcmp(answer, "ring") == 0) {
        int file = memfd_create(attr->sample_type ? "ring" : "leader", 0);
        return ftruncate(file, 1 << 20) == 0 ? file : -1;
    }
    errno = atoi(answer);
    if (errno)
        return -1;
    attr->type = PERF_TYPE_SOFTWARE;
    attr->config = PERF_COUNT_SW_PAGE_FAULTS;
    attr->config1 = 0;
    return (int)syscall(SYS_perf_event_open, attr, task, -1, -1, 0);
}

static void answer_call(int listener, const struct seccomp_notif *call)
{
    struct perf_event_attr attr = {0};
    process_vm_readv((pid_t)call->pid, &(struct iovec){&attr, sizeof attr}, 1,
                     &(struct iovec){(void *)call->data.args[0], sizeof attr}, 1, 0);
    write_log(&attr, call->data.args);
    attr.size = sizeof attr;
    const char *answer = answer_for(&attr);
    struct seccomp_notif_resp reply = {.id = call->id};
    int file = answer ? open_stand_in(answer, &attr, (pid_t)(call->data.args[1] ?: call->pid)) : -1;
    if (file >= 0) {
        struct seccomp_notif_addfd copy = {.id = call->id, .srcfd = file, .newfd_flags = O_CLOEXEC};
        reply.val = ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &copy);
        close(file);
    } else if (answer) {
        reply.error = -errno;
    } else {
        reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

/* This thread starts before the filter, and so stays outside it. */
static void *serve(void *unused)
{
    int listener;
    if (read(channel[0], &listener, sizeof listener) != sizeof listener)
        return unused;
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0)
            answer_call(listener, &call);
    }
}

static int install_filter(unsigned action)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){sizeof steps / sizeof *steps, steps});
}

int main(int argc, char **argv)
{
    pthread_t server;
    if (argc < 4 || !(log_file = fopen(argv[1], "we")) || pipe2(channel, O_CLOEXEC) != 0 ||
        pthread_create(&server, NULL, serve, NULL) != 0)
        return 125;
    char **command = rules = argv + 2;
    while (strcmp(*command++, "--") != 0)
        continue;
    int listener = install_filter(strcmp(rules[0], "kill") == 0 ? SECCOMP_RET_KILL_PROCESS
                                                                : SECCOMP_RET_USER_NOTIF);
    if (listener < 0 || write(channel[1], &listener, sizeof listener) < 0)
        return 125;
    if (fork() == 0) {
        execvp(command[0], command);
        _exit(127);
    }
    int status;
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
