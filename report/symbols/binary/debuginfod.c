#include "report/symbols/binary/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "util/progress.h"

typedef struct debuginfod_client debuginfod_client;
typedef int finder(debuginfod_client *, const unsigned char *id, int id_bytes, char **path);
typedef int progress_callback(debuginfod_client *, long done, long total);

static struct {
    debuginfod_client *client;
    finder *find[2]; /* by enum glh_download */
    const char *name, *failure;
    bool has_shown_progress;
} downloads;

static int show_progress(debuginfod_client *client G_GNUC_UNUSED, long done, long total)
{
    g_autofree char *size = g_format_size_full(MAX(total, 0), G_FORMAT_SIZE_IEC_UNITS);
    if (total > 0)
        glh_progress("downloading names for %s: %ld%% of %s", downloads.name, 100 * done / total,
                     size);
    else
        glh_progress("asking debuginfod for %s", downloads.name);
    downloads.has_shown_progress = true;
    return 0;
}

/* Not linked, since it brings in libcurl and some thirty more libraries for every command. */
static void begin(void)
{
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    debuginfod_client *(*new_client)(void) = library ? dlsym(library, "debuginfod_begin") : NULL;
    downloads.client = new_client ? new_client() : NULL;
    if (!downloads.client) {
        downloads.failure = "libdebuginfod is not installed";
        return;
    }
    void (*set_progress)(debuginfod_client *, progress_callback *) =
        dlsym(library, "debuginfod_set_progressfn");
    set_progress(downloads.client, show_progress);
    downloads.find[GLH_DOWNLOAD_DEBUG_FILE] = dlsym(library, "debuginfod_find_debuginfo");
    downloads.find[GLH_DOWNLOAD_BINARY] = dlsym(library, "debuginfod_find_executable");
}

char *glh_debuginfod_fetch(enum glh_download what, const struct glh_module *build, const char *name)
{
    if (!*(g_getenv("DEBUGINFOD_URLS") ?: "") || !build->build_id_bytes)
        return NULL;
    if (!downloads.client && !downloads.failure)
        begin();
    /* A server that is out of reach would cost its timeout again for each library. */
    if (downloads.failure)
        return NULL;
    char *path = NULL;
    downloads.name = name;
    int result = downloads.find[what](downloads.client, build->build_id,
                                      MIN(build->build_id_bytes, GLH_MAX_BUILD_ID_BYTES), &path);
    if (downloads.has_shown_progress)
        glh_progress_end();
    downloads.has_shown_progress = false;
    if (result >= 0)
        close(result);
    else if (result != -ENOENT && result != -EFBIG)
        downloads.failure = g_strerror(-result);
    return result >= 0 ? path : NULL;
}

const char *glh_debuginfod_failure(void)
{
    return downloads.failure;
}
