#include "cli/launch/trace_stream.h"

#include <stdio.h>

#include "report/trace/trace.h"

enum { WRITE_BYTES = 64 << 10 };

struct process {
    uint32_t pid;
    glh_trace_view *view;
    glh_trace_file *file; /* NULL until there is text to write */
    GString *text;
};

struct reader {
    struct glh_trace_stream *stream;
    glh_symbolizer *symbolizer;
    GHashTable *processes; /* struct process, by pid */
    GHashTable *forks;     /* the glh_trace_view for each child that has yet to start */
    GHashTable *written;   /* the pids that have had a file */
};

/* "run.trace.zst" becomes "run.trace.123.zst". */
static char *path_beside(const char *path, uint32_t pid)
{
    if (g_str_equal(path, "-") ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return g_strdup(path);
    const char *suffix = g_str_has_suffix(path, ".zst") ? ".zst" : "";
    return g_strdup_printf("%.*s.%u%s", (int)(strlen(path) - strlen(suffix)), path, pid, suffix);
}

static void write_out(struct reader *reader, struct process *process)
{
    struct glh_trace_stream *stream = reader->stream;
    if (!process->file && !stream->error) {
        g_autofree char *path = path_beside(stream->path, process->pid);
        bool is_reused = !g_hash_table_add(reader->written, GUINT_TO_POINTER(process->pid));
        process->file = glh_trace_file_open(path, is_reused, &stream->error);
    }
    if (!stream->error)
        glh_trace_file_write(process->file, process->text, &stream->error);
    g_string_truncate(process->text, 0);
}

static void end_process(struct reader *reader, struct process *process)
{
    GError **error = &reader->stream->error;
    write_out(reader, process);
    if (process->file)
        glh_trace_file_close(process->file, *error ? NULL : error);
    glh_trace_view_free(process->view);
    g_string_free(process->text, true);
    g_free(process);
}

static void *fork_key(uint64_t pid, uint64_t number)
{
    return GSIZE_TO_POINTER(number << 32 | pid);
}

/* After an exec, a process goes on in the same file. */
static struct process *start_process(struct reader *reader, uint32_t pid,
                                     const struct glh_trace_event *start)
{
    struct glh_trace_stream *stream = reader->stream;
    struct process *process = g_hash_table_lookup(reader->processes, GUINT_TO_POINTER(pid));
    if (!process) {
        process = g_new(struct process, 1);
        *process = (struct process){pid, .text = g_string_new(NULL)};
        process->file = pid == stream->first_pid ? g_steal_pointer(&stream->file) : NULL;
        g_hash_table_insert(reader->processes, GUINT_TO_POINTER(pid), process);
        stream->processes++;
    }
    g_clear_pointer(&process->view, glh_trace_view_free);
    if (!g_hash_table_steal_extended(reader->forks, fork_key(start->holder, start->base), NULL,
                                     (void **)&process->view))
        process->view =
            glh_trace_view_new(reader->symbolizer, stream->function, stream->names_members);
    return process;
}

static void take_packet(struct reader *reader, uint32_t pid, const char *at, const char *end)
{
    struct process *process = g_hash_table_lookup(reader->processes, GUINT_TO_POINTER(pid));
    while (at < end) {
        const struct glh_trace_event *event = (const struct glh_trace_event *)at;
        at += sizeof *event + event->extra_bytes;
        if (event->kind == GLH_TRACE_START)
            process = start_process(reader, pid, event);
        if (!process)
            return;
        reader->stream->accesses += glh_trace_view_add(process->view, pid, event, process->text);
        if (event->kind == GLH_TRACE_FORK)
            g_hash_table_insert(reader->forks, fork_key(pid, event->base),
                                glh_trace_view_copy(process->view));
        if (event->kind == GLH_TRACE_END) {
            g_hash_table_remove(reader->processes, GUINT_TO_POINTER(pid));
            end_process(reader, g_steal_pointer(&process));
        }
    }
    if (process && process->text->len >= WRITE_BYTES)
        write_out(reader, process);
}

static void read_packets(struct reader *reader)
{
    FILE *fifo = fdopen(reader->stream->descriptor, "r");
    static char buffer[WRITE_BYTES];
    setvbuf(fifo, buffer, _IOFBF, sizeof buffer);
    struct glh_packet head;
    uint64_t events[GLH_PACKET_BYTES / sizeof(uint64_t)];
    while (!reader->stream->error && fread(&head, sizeof head, 1, fifo) &&
           head.bytes <= sizeof events && fread(events, head.bytes, 1, fifo))
        take_packet(reader, head.pid, (char *)events, (char *)events + head.bytes);
    fclose(fifo);
}

void *glh_trace_stream_read(void *stream)
{
    g_autoptr(glh_symbolizer) symbolizer = glh_symbolizer_new();
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) forks =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)glh_trace_view_free);
    struct reader reader = {stream, symbolizer, processes, forks, written};
    read_packets(&reader);
    g_autoptr(GList) unended = g_hash_table_get_values(processes);
    for (GList *link = unended; link; link = link->next)
        end_process(&reader, link->data);
    if (reader.stream->file)
        glh_trace_file_close(reader.stream->file, NULL);
    return NULL;
}
