#include "preload/core/output.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "base/small_file.h"
#include "format/liveness.h"
#include "format/metadata.h"
#include "preload/core/environment.h"
#include "preload/core/file.h"
#include "preload/core/ledger.h"
#include "preload/core/state.h"
#include "preload/core/system.h"
#include "preload/core/thread_state.h"
#include "sampler/sampler.h"

enum { LEAST_BYTES = 1 << 20 };

struct glh_output glh_output;

static const char *const figure_keys[GLH_FIGURE_COUNT] = {
    [GLH_WALL_NS] = GLH_META_WALL_NS,
    [GLH_USER_NS] = GLH_META_USER_NS,
    [GLH_SYSTEM_NS] = GLH_META_SYSTEM_NS,
    [GLH_PAGE_FAULTS] = GLH_META_PAGE_FAULTS,
    [GLH_PAUSED_PERIOD] = GLH_META_PAUSED_PERIOD,
    [GLH_PEAK_BYTES] = GLH_META_PEAK_BYTES,
    [GLH_PEAK_NS] = GLH_META_PEAK_NS,
    [GLH_OWN_BYTES] = GLH_META_OWN_BYTES,
    [GLH_TURNED_AWAY] = GLH_META_TURNED_AWAY,
    [GLH_HUGE_PAGE_CALLS] = GLH_META_HUGE_PAGES_ADVISED,
    [GLH_LOST_SAMPLES] = GLH_META_LOST_SAMPLES,
    [GLH_LOST_THROTTLED] = GLH_META_LOST_THROTTLED,
    [GLH_LOST_BLOCKS] = GLH_META_LOST_BLOCKS,
    [GLH_LOST_STACKS] = GLH_META_LOST_STACKS,
    [GLH_LOST_MAPPINGS] = GLH_META_LOST_MAPPINGS,
    [GLH_LOST_MODULES] = GLH_META_LOST_MODULES,
    [GLH_LOST_THREADS] = GLH_META_LOST_THREADS,
    [GLH_LOST_NAMES] = GLH_META_LOST_NAMES,
    [GLH_MISUSE_NAME] = GLH_META_MISUSE_NAME,
    [GLH_MISUSE_BLOCK] = GLH_META_MISUSE_BLOCK,
    [GLH_MISUSE_RELEASE] = GLH_META_MISUSE_RELEASE,
    [GLH_MISUSE_OVERLAP] = GLH_META_MISUSE_OVERLAP,
    [GLH_END] = GLH_META_END,
    [GLH_LOST_PROCESSES + GLH_LOSS_USER] = (GLH_META_LOST_PROCESSES ".user"),
    [GLH_LOST_PROCESSES + GLH_LOSS_DESCRIPTORS] = (GLH_META_LOST_PROCESSES ".descriptors"),
    [GLH_LOST_PROCESSES + GLH_LOSS_FILE] = (GLH_META_LOST_PROCESSES ".file"),
    [GLH_LOST_PROCESSES + GLH_LOSS_ENVIRONMENT] = (GLH_META_LOST_PROCESSES ".environment"),
    [GLH_LOST_PROCESSES + GLH_LOSS_CONFINED] = (GLH_META_LOST_PROCESSES ".confined"),
};

static struct rusage usage_at_start; /* an exec does not reset it */
static uint32_t noted_source_changes;
static bool keep_tried, was_turned_away;
static struct glh_metadata_entry *disk_full_note;
static uint32_t disk_full_key;

void glh_output_metadata(const char *key, const char *text, uint64_t number)
{
    glh_write_metadata(&glh_output.writer, key, text, number);
}

/* Under a limit on address space, the recording takes a small part of it. */
static uint64_t bytes_under(uint64_t address_space, uint64_t least)
{
    uint64_t bytes = GLH_MIN(glh_process.settings.max_size, GLH_MAX(address_space / 64, least));
    return bytes / GLH_SLOT_BYTES * GLH_SLOT_BYTES;
}

static bool map_memory(void)
{
    glh_output.bytes = bytes_under(glh_memory_limit(), LEAST_BYTES);
    glh_output.writer.header = glh_map(glh_output.bytes);
    return glh_output.writer.header && glh_family_start() && glh_ledger_start();
}

static bool replace_file(void)
{
    void *memory = glh_output.writer.header;
    long start = GLH_SYSCALL(__NR_mmap, memory, glh_output.bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    GLH_SYSCALL(__NR_madvise, memory, glh_output.bytes, MADV_NOHUGEPAGE);
    return !glh_syscall_failed(start);
}

void glh_output_fit(uint64_t address_space)
{
    /* The margin is for threads that are taking a chunk just now. */
    struct glh_writer *writer = &glh_output.writer;
    uint64_t bytes = bytes_under(address_space, GLH_LOAD(writer->header->used_bytes) + LEAST_BYTES);
    uint64_t before = glh_output.bytes;
    if (bytes >= before || glh_process.extras & GLH_SIMULATED)
        return;
    GLH_STORE(writer->slots, (uint32_t)GLH_MIN(writer->slots, bytes / GLH_SLOT_BYTES));
    GLH_STORE(glh_output.bytes, bytes);
    glh_unmap((char *)writer->header + bytes, before - bytes);
}

static void write_job(const struct glh_job *job)
{
    if (job->rank != GLH_NO_RANK)
        glh_output_metadata(GLH_META_RANK, NULL, (uint64_t)job->rank);
    if (job->size)
        glh_output_metadata(GLH_META_JOB_SIZE, NULL, job->size);
    if (*job->id)
        glh_output_metadata(GLH_META_JOB, job->id, 0);
    if (*job->array_task)
        glh_output_metadata(GLH_META_ARRAY_TASK, job->array_task, 0);
}

static void write_first_metadata(void)
{
    const struct glh_settings *settings = &glh_process.settings;
    for (size_t i = 0; i < GLH_FIGURE_COUNT; i++)
        glh_output.figures[i] = glh_write_metadata(&glh_output.writer, figure_keys[i], NULL, 0);
    glh_output_metadata(GLH_META_PROGRAM, glh_environment.program, 0);
    glh_output_metadata(GLH_META_HOST, glh_environment.host, 0);
    glh_output_metadata(GLH_META_PAGE_BYTES, NULL, glh_page_bytes());
    glh_output_metadata(GLH_META_MACHINE, GLH_MACHINE, 0);
    glh_output_metadata(GLH_META_LINE_BYTES, NULL, GLH_LINE_BYTES);
    glh_output_metadata(GLH_META_PID, NULL, (uint64_t)glh_process.pid);
    glh_output_metadata(GLH_META_START_NS, NULL, glh_clock_ns(CLOCK_REALTIME));
    glh_output_metadata(GLH_META_DEPTH, NULL, settings->depth);
    write_job(&glh_environment.job);
    if (settings->min_block)
        glh_output_metadata(GLH_META_MIN_BLOCK, NULL, settings->min_block);

    /* Written now, while there is room; readers skip it until it gets its key back. */
    disk_full_note = glh_write_metadata(
        &glh_output.writer, GLH_META_NOTE_PREFIX "disk_full",
        "The disk filled up during the run, so the recording stopped growing.", 0);
    disk_full_key = GLH_SWAP(disk_full_note->key, 0);
}

bool glh_output_begin(void)
{
    if (!(glh_output.writer.header ? replace_file() : map_memory()))
        return false;
    uint32_t *slot_states = glh_allocate(glh_writer_state_bytes(glh_output.bytes));
    if (!slot_states)
        return false;
    glh_writer_init(&glh_output.writer, glh_output.writer.header, glh_output.bytes, slot_states,
                    glh_environment.run_id);
    glh_output.writer.header->flags = glh_environment.descendant ? GLH_DESCENDANT : 0;
    glh_output.start_ns = glh_clock_ns(CLOCK_MONOTONIC);
    if (!glh_output.run_start_ns)
        glh_output.run_start_ns = glh_output.start_ns;
    glh_output.is_wanted = glh_output.is_lost = keep_tried = was_turned_away = false;
    glh_output.mapped_bytes = glh_output.samples = 0;
    noted_source_changes = UINT32_MAX;
    GLH_SYSCALL(__NR_getrusage, RUSAGE_SELF, &usage_at_start);
    write_first_metadata();
    return true;
}

static void note_huge_page_mode(void)
{
    char modes[64];
    glh_read_small_file("/sys/kernel/mm/transparent_hugepage/enabled", modes, sizeof modes);
    char *first = strchr(modes, '['), *end = strchr(modes, ']');
    if (first && end) {
        *end = '\0';
        glh_output_metadata(GLH_META_HUGE_PAGES_MODE, first + 1, 0);
    }
}

static void turn_away(void)
{
    if (!GLH_SWAP(was_turned_away, true))
        glh_ledger_turn_away();
}

bool glh_output_has_earned_file(void)
{
    bool has_earned = GLH_LOAD(keep_tried) || glh_output.samples >= glh_ledger_price();
    if (!has_earned)
        turn_away();
    return has_earned;
}

long glh_output_keep(void)
{
    if (GLH_LOAD(keep_tried) || GLH_SWAP(keep_tried, true))
        return 0;
    if (!glh_ledger_add_file(&glh_output.writer)) {
        glh_output.is_lost = true;
        turn_away();
        return -EDQUOT;
    }
    long error = -EPERM;
    if (!glh_process.files_forbidden) {
        note_huge_page_mode();
        error = glh_file_create(&glh_output.writer);
    }
    if (!error) {
        if (was_turned_away)
            glh_output_metadata(GLH_META_LET_IN, NULL, 1);
        return 0;
    }
    glh_output.is_lost = true;
    glh_ledger_remove_file(&glh_output.writer);
    glh_family_count(glh_process.files_forbidden ? GLH_LOSS_CONFINED : glh_loss_of_error(error),
                     !was_turned_away);
    return error;
}

static void keep(void *unused)
{
    (void)unused;
    glh_output_keep();
}

void glh_output_want(void)
{
    if (GLH_LOAD(glh_output.is_wanted) || !glh_self || GLH_SYSCALL(__NR_getpid) != glh_process.pid)
        return;
    GLH_STORE(glh_output.is_wanted, true);
    if (!GLH_LOAD(keep_tried) && glh_output_has_earned_file())
        glh_on_work_stack(keep, NULL);
}

bool glh_output_drop_if_idle(void)
{
    bool is_idle = glh_environment.lazy_output && !glh_output.samples && !glh_output.is_wanted &&
                   glh_output.writer.file_backed && !glh_process.files_forbidden;
    if (is_idle) {
        glh_file_remove();
        glh_ledger_remove_file(&glh_output.writer);
    }
    return is_idle;
}

void glh_output_end(bool may_drop)
{
    /* Another thread could be taking a chunk, or the descriptor that the cut needs. */
    if ((may_drop && glh_output_drop_if_idle()) || !glh_environment.lazy_output ||
        !glh_output.writer.file_backed || glh_process.files_forbidden || !glh_is_single_threaded())
        return;
    uint64_t mask = glh_block_signals();
    glh_file_trim(&glh_output.writer);
    glh_restore_signals(mask);
}

static void set_writer(int pid)
{
    char *first_slot = (char *)glh_output.writer.header;
    GLH_STORE(((struct glh_writer_identity *)(first_slot + GLH_WRITER_OFFSET))->pid, (uint32_t)pid);
}

void glh_output_before_exec(void)
{
    glh_set_figure(GLH_END, GLH_END_EXEC);
    set_writer(0);
}

void glh_output_after_exec(bool was_dropped)
{
    glh_set_figure(GLH_END, GLH_END_NONE);
    set_writer(glh_process.pid);
    if (was_dropped) {
        keep_tried = false;
        glh_on_work_stack(keep, NULL);
    }
}

void glh_output_note_losses(void)
{
    /* The first of the family has nobody to leave them to. */
    if (glh_family_has_losses() && !glh_output.is_lost &&
        (glh_output.writer.file_backed || glh_process.generation == 1))
        glh_output_want();
    for (enum glh_loss cause = 0; cause < GLH_LOSS_COUNT && glh_output.writer.file_backed;
         cause++) {
        enum glh_figure figure = GLH_LOST_PROCESSES + cause;
        int64_t count = glh_family_collect(cause, GLH_LOAD(glh_output.figures[figure]->number));
        if (count)
            glh_count(figure, (uint64_t)count);
    }
    /* An idle process's file may yet be removed. */
    if (glh_output.writer.file_backed &&
        (!glh_environment.lazy_output || glh_output.samples || glh_output.is_wanted))
        glh_count(GLH_TURNED_AWAY, glh_ledger_collect());
}

bool glh_output_detach(uintptr_t address)
{
    if (address - (uintptr_t)glh_output.writer.header >= glh_output.bytes)
        return false;
    GLH_STORE(glh_output.writer.slots, 0);
    glh_output.writer.file_backed = false;
    return replace_file();
}

void glh_output_note_source(void)
{
    const struct glh_sampling_status *status = glh_sampling_status();
    uint32_t changes = GLH_LOAD(status->changes);
    if (GLH_LOAD(noted_source_changes) == changes ||
        GLH_SWAP(noted_source_changes, changes) == changes)
        return;
    glh_output_metadata(GLH_META_SOURCE, glh_source_name(status->source), 0);
    glh_output_metadata(GLH_META_RATE, NULL, status->rate);
    if (*status->why_not)
        glh_output_metadata(GLH_META_WHY_NOT, status->why_not, 0);
    if (*status->note)
        glh_output_metadata(GLH_META_NOTE_PREFIX "source", status->note, 0);
}

static uint64_t nanoseconds_between(struct timeval from, struct timeval to)
{
    return (uint64_t)((to.tv_sec - from.tv_sec) * 1000000 + to.tv_usec - from.tv_usec) * 1000;
}

void glh_output_note_times(void)
{
    struct rusage now = usage_at_start;
    GLH_SYSCALL(__NR_getrusage, RUSAGE_SELF, &now);
    glh_set_figure(GLH_WALL_NS, glh_now_ns());
    glh_set_figure(GLH_USER_NS, nanoseconds_between(usage_at_start.ru_utime, now.ru_utime));
    glh_set_figure(GLH_SYSTEM_NS, nanoseconds_between(usage_at_start.ru_stime, now.ru_stime));
    glh_set_figure(GLH_PAGE_FAULTS,
                   (uint64_t)(now.ru_minflt + now.ru_majflt - usage_at_start.ru_minflt -
                              usage_at_start.ru_majflt));
    glh_output_note_losses();
    if (glh_output.writer.disk_full)
        GLH_STORE(disk_full_note->key, disk_full_key);
}

uint64_t glh_now_ns(void)
{
    return glh_clock_ns(CLOCK_MONOTONIC) - glh_output.start_ns;
}
