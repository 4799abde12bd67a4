#include "util/progress.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { QUIET_US = G_USEC_PER_SEC, REDRAW_US = G_USEC_PER_SEC / 5, ROOM_FOR_SECONDS = 12 };

static GThread *ticker;
static GMutex lock; /* of the three below */
static GCond ended;
static bool is_running;
static char step[200];

bool glh_takes_escapes(FILE *stream)
{
    int kept = errno; /* progress often begins between a call and the report of its failure */
    bool is_terminal = isatty(fileno(stream));
    errno = kept;
    return is_terminal && g_strcmp0(getenv("TERM"), "dumb") != 0;
}

int glh_columns_of(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static void *tick(void *unused)
{
    gint64 start = g_get_monotonic_time(), next = start + QUIET_US;
    bool is_drawn = false;
    g_mutex_lock(&lock);
    while (is_running) {
        if (g_cond_wait_until(&ended, &lock, next) || !is_running)
            continue;
        gint64 now = g_get_monotonic_time();
        /* A line that wrapped could not be rewritten. */
        int room = MAX(glh_columns_of(stderr), 2 * ROOM_FOR_SECONDS) - ROOM_FOR_SECONDS;
        dprintf(STDERR_FILENO, "\r%.*s (%d s)\033[K", room, step,
                (int)((now - start) / G_USEC_PER_SEC));
        is_drawn = true;
        next = now + REDRAW_US;
    }
    g_mutex_unlock(&lock);
    if (is_drawn)
        dprintf(STDERR_FILENO, "\r\033[K");
    return unused;
}

void glh_progress(const char *format, ...)
{
    if (!ticker && !glh_takes_escapes(stderr))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_mutex_lock(&lock);
    g_vsnprintf(step, sizeof step, format, arguments);
    for (char *at = step; *at; at++)
        if (!g_ascii_isprint(*at))
            *at = '?';
    is_running = true;
    g_mutex_unlock(&lock);
    va_end(arguments);
    if (!ticker)
        ticker = g_thread_try_new("progress", tick, NULL, NULL);
}

void glh_progress_end(void)
{
    if (!ticker)
        return;
    g_mutex_lock(&lock);
    is_running = false;
    g_cond_signal(&ended);
    g_mutex_unlock(&lock);
    g_thread_join(g_steal_pointer(&ticker));
}
