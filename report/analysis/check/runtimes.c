/* Tells the program's errors from those of the runtimes, which the user cannot mend. */
#include <fnmatch.h>

#include "report/analysis/check/private.h"
#include "report/symbols/lang/language.h"

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool matches(const char *text, const char *const *patterns)
{
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0) /* GLib's aborts on what is not UTF-8 */
            return true;
    return false;
}

static const char *base_name(const char *path)
{
    return path && strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

bool glh_frame_is_checkers(const struct glh_log_frame *frame)
{
    return matches(base_name(frame->binary), PATTERNS("vgpreload_*", "libglheap-openmp.so"));
}

static bool is_openmp(const struct glh_log_frame *frame)
{
    return matches(base_name(frame->binary),
                   PATTERNS("libgomp*", "libomp.*", "libomp-*", "libiomp5.*"));
}

static bool is_mpi(const struct glh_log_frame *frame)
{
    return matches(frame->binary,
                   PATTERNS("*/libmpi.so*", "*/libmpi_*", "*/libmpich*", "*/libmpifort*",
                            "*/libopen-pal*", "*/libopen-rte*", "*/libpmix*", "*/mca_*.so",
                            "*/libmca_*", "*/libuc?.so*", "*/libfabric*"));
}

bool glh_frame_is_system(const struct glh_log_frame *frame)
{
    const char *name = base_name(frame->binary);
    g_autofree char *stem =
        name && strstr(name, ".so") ? g_strndup(name, strcspn(name, ".-")) : NULL;
    return glh_name_is(GLH_RUNTIME_LIBRARY, stem) || glh_frame_is_checkers(frame) ||
           is_openmp(frame) || is_mpi(frame);
}

static const struct glh_log_frame *frame_of(const GArray *stack, guint index)
{
    return stack && index < stack->len ? &g_array_index(stack, struct glh_log_frame, index) : NULL;
}

static bool has_function(const GArray *stack, const char *const *patterns)
{
    for (guint i = 0; frame_of(stack, i); i++)
        if (matches(frame_of(stack, i)->function, patterns))
            return true;
    return false;
}

/* Whether the access was made inside such code, with none of the user's further in. */
static bool is_inside(const GArray *stack, guint first,
                      bool (*is_such)(const struct glh_log_frame *))
{
    for (guint i = 0; frame_of(stack, i) && glh_frame_is_system(frame_of(stack, i)); i++)
        if (i >= first && is_such(frame_of(stack, i)))
            return true;
    return false;
}

/* The body of a task or a region that the runtime called without our wrappers; or NULL. */
static const struct glh_log_frame *unwrapped_body(const GArray *stack)
{
    for (guint i = 1; frame_of(stack, i); i++) {
        const struct glh_log_frame *inner = frame_of(stack, i - 1);
        if (is_openmp(frame_of(stack, i)) && !glh_frame_is_system(inner))
            return inner;
    }
    return NULL;
}

static enum glh_blame blame_for_race(const struct glh_log_error *error)
{
    const GArray *later = error->access.stack, *earlier = error->earlier.stack;
    if (is_inside(later, 0, is_openmp) || is_inside(earlier, 0, is_openmp))
        return GLH_BLAME_OPENMP;
    /* A lock's own words, and the buffers that stdio and Fortran's I/O guard with locks of their
     * own. */
    if (is_inside(later, 1, glh_frame_is_checkers) ||
        matches(error->data.name,
                PATTERNS("_IO_2_1_*", "_IO_std*_lock", "_ZSt4cout*", "_ZSt4cerr*", "_ZSt4clog*")) ||
        has_function(error->data.allocated, PATTERNS("_IO_file_doallocate")))
        return GLH_BLAME_THREADS;
    const struct glh_log_frame *one = unwrapped_body(later), *other = unwrapped_body(earlier);
    if (!one && !other)
        return GLH_BLAME_PROGRAM;
    return one && other && one->function == other->function ? GLH_BLAME_UNCERTAIN
                                                            : GLH_BLAME_OPENMP;
}

/* MPI's own threads, and its plug-ins once they are unloaded. */
static bool has_only_mpi(const GArray *stack)
{
    bool has_mpi = false;
    for (guint i = 0; frame_of(stack, i); i++) {
        const struct glh_log_frame *frame = frame_of(stack, i);
        if (frame->file && !glh_frame_is_system(frame))
            return false;
        has_mpi |= is_mpi(frame);
    }
    return has_mpi;
}

enum glh_blame glh_blame_for(const struct glh_log_error *error)
{
    const GArray *stack = error->access.stack;
    bool is_bookkeeping =
        has_only_mpi(stack) ||
        has_function(stack, PATTERNS("*MPI_Init", "*MPI_Init_thread", "*MPI_Finalize", "*mpi_init",
                                     "*mpi_finalize"));
    if (error->kind != GLH_ERROR_CRASH && is_bookkeeping)
        return GLH_BLAME_MPI;
    if (error->kind == GLH_ERROR_RACE)
        return blame_for_race(error);
    if (!error->is_possible_leak)
        return GLH_BLAME_PROGRAM;
    /* What a thread that is still running has of its own. */
    bool is_a_threads = is_inside(stack, 0, is_openmp) ||
                        has_function(stack, PATTERNS("_dl_allocate_tls", "pthread_create*"));
    return is_a_threads ? GLH_BLAME_THREADS : GLH_BLAME_UNCERTAIN;
}

static bool is_installed(const glh_checker_log *log)
{
    g_autofree char *path = log->program ? g_find_program_in_path(log->program) : NULL;
    return matches(path ? path : log->program,
                   PATTERNS("/usr/bin/*", "/usr/sbin/*", "/bin/*", "/sbin/*", "/usr/lib/*",
                            "/usr/libexec/*")) ||
           matches(base_name(log->program),
                   PATTERNS("mpirun*", "mpiexec*", "orterun", "orted", "prterun", "prte", "prted",
                            "hydra_*", "srun"));
}

bool glh_is_launcher(const glh_checker_log *log, const GPtrArray *logs)
{
    if (!is_installed(log))
        return false;
    GLH_EACH_POINTER (glh_checker_log, other, logs)
        if (other->program && !is_installed(other))
            return true;
    return false;
}
