#include "import/attach/attach.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "format/ledger.h"
#include "import/attach/recorder.h"
#include "import/attach/status.h"
#include "import/attach/watch.h"
#include "import/perf/header.h"
#include "util/each.h"
#include "util/error.h"

enum { POLL_NS = 100000000, MOST_SCANS = 4 };

struct glh_attachment {
    struct glh_attach_request request;
    struct glh_choice choice;
    glh_watch *watch;
    struct glh_perf_order order;
    GHashTable *recorders; /* by PID */
    glh_recorder *first;   /* saved last, with the losses, which belong to no one process */
    uint64_t first_end_ns, polled_ns;
    struct glh_perf_losses losses;
    uint64_t unsampled_threads;
    struct glh_ledger children;
};

static uint64_t now_ns(void)
{
    return g_get_monotonic_time() * 1000;
}

static glh_recorder *recorder_of(const glh_attachment *attachment, pid_t pid)
{
    return g_hash_table_lookup(attachment->recorders, GINT_TO_POINTER(pid));
}

static glh_recorder *start_recorder(glh_attachment *attachment, pid_t pid, uint64_t time_ns,
                                    bool is_new)
{
    glh_recorder *recorder = glh_recorder_new((struct glh_recorder_start){
        &attachment->choice, &attachment->request.settings, attachment->request.run_id, pid,
        time_ns, attachment->first != NULL, is_new});
    attachment->first = attachment->first ?: recorder;
    g_hash_table_insert(attachment->recorders, GINT_TO_POINTER(pid), recorder);
    return recorder;
}

/* Enters a child's file in the ledger, if the run has room for it. */
static bool admit(glh_attachment *attachment, uint64_t samples, uint64_t bytes)
{
    const struct glh_settings *settings = &attachment->request.settings;
    struct glh_ledger *ledger = &attachment->children;
    bool fits = ledger->files + 1 < settings->max_files &&
                ledger->bytes + bytes <= settings->max_total &&
                samples >= glh_price_of_a_file(ledger->files + 1, ledger->bytes, settings);
    ledger->files += fits;
    ledger->bytes += fits * bytes;
    ledger->turned_away += !fits;
    return fits;
}

static void save(glh_attachment *attachment, pid_t pid, glh_recorder *recorder, uint64_t time_ns)
{
    bool is_first = recorder == attachment->first;
    uint64_t samples = glh_recorder_samples(recorder);
    if (is_first || samples) {
        g_autoptr(GBytes) recording =
            is_first ? glh_recorder_finish(recorder, time_ns, attachment->losses,
                                           attachment->unsampled_threads,
                                           attachment->children.turned_away)
                     : glh_recorder_finish(recorder, time_ns, (struct glh_perf_losses){0}, 0, 0);
        if (is_first || admit(attachment, samples, g_bytes_get_size(recording)))
            attachment->request.save(attachment->request.context, pid, is_first, recording);
    }
    glh_recorder_free(recorder);
}

static void end_recorder(glh_attachment *attachment, pid_t pid, uint64_t time_ns)
{
    glh_recorder *recorder = recorder_of(attachment, pid);
    if (!g_hash_table_remove(attachment->recorders, GINT_TO_POINTER(pid)))
        return;
    glh_recorder_poll(recorder);
    if (recorder == attachment->first)
        attachment->first_end_ns = time_ns;
    else
        save(attachment, pid, recorder, time_ns);
}

static void take_exec(glh_attachment *attachment, pid_t pid, uint64_t time_ns)
{
    /* A launcher or a shell that took no sample gives its place to the program. */
    bool is_idle_first = recorder_of(attachment, pid) == attachment->first &&
                         !glh_recorder_samples(attachment->first);
    end_recorder(attachment, pid, time_ns);
    if (is_idle_first)
        g_clear_pointer(&attachment->first, glh_recorder_free);
    start_recorder(attachment, pid, time_ns, is_idle_first && attachment->request.on_exec);
}

static void take_sample(glh_attachment *attachment, const struct perf_event_header *record,
                        uint64_t time_ns)
{
    pid_t pid;
    const struct glh_perf_event *event = glh_watch_event_of(attachment->watch, record, &pid);
    if (event)
        glh_recorder_add(recorder_of(attachment, pid)
                             ?: start_recorder(attachment, pid, time_ns, false),
                         event, record);
}

static void visit(void *context, const struct perf_event_attr *attr,
                  const struct perf_event_header *record)
{
    glh_attachment *attachment = context;
    glh_perf_count_losses(record, &attachment->losses);
    struct glh_perf_fields fields = glh_perf_body(record);
    pid_t pid = (pid_t)glh_perf_take(&fields, 4), parent = (pid_t)glh_perf_take(&fields, 4);
    uint64_t time_ns = glh_perf_time_of(attr, record);
    if (record->type == PERF_RECORD_SAMPLE) {
        take_sample(attachment, record, time_ns);
    } else if (record->type == PERF_RECORD_MMAP && recorder_of(attachment, pid)) {
        glh_recorder_note_mapping(recorder_of(attachment, pid));
    } else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        take_exec(attachment, pid, time_ns);
    } else if (record->type == PERF_RECORD_FORK && pid != parent && !recorder_of(attachment, pid)) {
        start_recorder(attachment, pid, time_ns, true);
    } else if (record->type == PERF_RECORD_EXIT) {
        glh_watch_forget(attachment->watch, (pid_t)glh_perf_take(&fields, 4));
        if (recorder_of(attachment, pid) && !glh_recorder_poll(recorder_of(attachment, pid)))
            attachment->polled_ns = 0;
    }
}

static bool is_64_bit(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", pid);
    unsigned char identity[EI_NIDENT] = {0};
    FILE *file = fopen(path, "re");
    bool is_read = file && fread(identity, sizeof identity, 1, file) == 1;
    if (file)
        fclose(file);
    return !is_read || identity[EI_CLASS] != ELFCLASS32;
}

static bool check_process(pid_t pid, GError **error)
{
    struct glh_process_status status;
    if (!glh_status_read(pid, &status))
        return glh_fail(error, "there is no such process");
    if (status.is_kernel_thread)
        return glh_fail(error, "it is a thread of the kernel, which has no program's data");
    if (status.has_exited)
        return glh_fail(error, "it has exited, and is a zombie that its parent has not collected");
    pid_t owner = glh_process_of_thread(pid);
    if (owner && owner != pid)
        return glh_fail(error, "it is a thread of process %d; name that", owner);
    return is_64_bit(pid) || glh_fail(error, "it is a 32-bit program");
}

static bool explain(int cause, bool is_mapping, GError **error)
{
    if (is_mapping)
        return glh_fail(error, "there is too little locked memory for the samples; raise `ulimit "
                               "-l` or kernel.perf_event_mlock_kb");
    if (cause == EACCES || cause == EPERM)
        return glh_fail(error, "it is another user's, or has changed its rights; run glheap with "
                               "sudo, or with CAP_PERFMON and CAP_SYS_PTRACE");
    if (cause == EMFILE)
        return glh_fail(error,
                        "each of its threads needs a descriptor for each CPU; raise `ulimit -Hn`");
    return glh_fail(error, "%s", cause == ESRCH ? "it has just exited" : g_strerror(cause));
}

/* Returns how many threads were new. A failure counts only for the process that was named. */
static guint watch_tree(glh_attachment *attachment, pid_t pid, GError **error)
{
    g_autoptr(GArray) threads = glh_threads_of(pid);
    guint added = 0;
    GLH_EACH (const pid_t, tid, threads) {
        if (glh_watch_has(attachment->watch, *tid))
            continue;
        bool is_mapping;
        int cause = glh_watch_add(attachment->watch, *tid, &is_mapping);
        if (cause && cause != ESRCH && pid == attachment->request.pid)
            return explain(cause, is_mapping, error);
        attachment->unsampled_threads += cause && cause != ESRCH;
        if (!cause && !recorder_of(attachment, pid))
            start_recorder(attachment, pid, now_ns(), false);
        added += !cause;
    }
    GLH_EACH (const pid_t, tid, threads) {
        g_autoptr(GArray) children = glh_children_of(pid, *tid);
        GLH_EACH (const pid_t, child, children)
            if (*child != getpid() && attachment->first)
                added += watch_tree(attachment, *child, error);
    }
    return added;
}

static void free_attachment(glh_attachment *attachment)
{
    g_clear_pointer(&attachment->watch, glh_watch_free);
    g_hash_table_unref(attachment->recorders);
    g_free(attachment);
}

/* From outside, even the timer is a perf event. */
static bool choose_source(const struct glh_settings *settings, struct glh_choice *choice,
                          GError **error)
{
    struct glh_request request = {*settings, g_getenv(GLH_SYSFS_VARIABLE) ?: "/sys",
                                  .may_try_perf = true};
    if (!glh_choose(request, choice))
        return glh_fail(error, "%s", choice->status.why_not);
    if (choice->perf)
        return true;
    char why_not[sizeof choice->status.why_not];
    choice->status.rate = settings->rate ?: GLH_TIMER_RATE;
    choice->plan = (struct glh_event_plan){
        .source = &glh_task_clock, .rate = choice->status.rate, .why_not = GLH_TEXT(why_not)};
    return glh_task_clock.plan(&request, &choice->plan) || glh_fail(error, "%s", why_not);
}

static bool start(glh_attachment *attachment, GError **error)
{
    const struct glh_attach_request *request = &attachment->request;
    if (!check_process(request->pid, error) ||
        !choose_source(&request->settings, &attachment->choice, error))
        return false;
    attachment->watch = glh_watch_new(&attachment->choice, request->on_exec);
    /* A thread that starts meanwhile, from one that has no events yet, shows in the next scan. */
    for (int scan = 0; scan < MOST_SCANS && watch_tree(attachment, request->pid, error); scan++)
        continue;
    return !*error && (attachment->first || explain(ESRCH, false, error));
}

glh_attachment *glh_attach(const struct glh_attach_request *request, GError **error)
{
    glh_attachment *attachment = g_new(glh_attachment, 1);
    *attachment = (glh_attachment){*request, .recorders = g_hash_table_new(NULL, NULL)};
    if (!start(attachment, error)) {
        g_clear_pointer(&attachment->first, glh_recorder_free);
        free_attachment(attachment);
        return NULL;
    }
    attachment->order = glh_perf_order_new(visit, attachment);
    return attachment;
}

/* A process is ended only after two more rounds, in which its last samples come through. */
static void end_exited(glh_attachment *attachment)
{
    g_autoptr(GList) pids = g_hash_table_get_keys(attachment->recorders), exited = NULL;
    for (const GList *pid = pids; pid; pid = pid->next)
        if (!glh_recorder_poll(recorder_of(attachment, GPOINTER_TO_INT(pid->data))))
            exited = g_list_prepend(exited, pid->data);
    attachment->polled_ns = now_ns();
    for (int round = 0; exited && round < 2; round++)
        glh_watch_drain(attachment->watch, &attachment->order);
    for (const GList *pid = exited; pid; pid = pid->next)
        end_recorder(attachment, GPOINTER_TO_INT(pid->data), now_ns());
}

uint64_t glh_attachment_step(glh_attachment *attachment)
{
    /* The second round releases what the first held back, while the process may still be there. */
    for (int round = 0; round < 2; round++)
        glh_watch_drain(attachment->watch, &attachment->order);
    if (now_ns() - attachment->polled_ns > POLL_NS)
        end_exited(attachment);
    return g_hash_table_size(attachment->recorders) ? glh_watch_interval_ns(attachment->watch) : 0;
}

void glh_attachment_finish(glh_attachment *attachment)
{
    glh_watch_drain(attachment->watch, &attachment->order);
    glh_perf_order_finish(&attachment->order);
    g_clear_pointer(&attachment->watch, glh_watch_free);
    g_autoptr(GList) pids = g_hash_table_get_keys(attachment->recorders);
    uint64_t end_ns = now_ns();
    for (const GList *pid = pids; pid; pid = pid->next)
        end_recorder(attachment, GPOINTER_TO_INT(pid->data), end_ns);
    save(attachment, attachment->request.pid, attachment->first, attachment->first_end_ns);
    free_attachment(attachment);
}
