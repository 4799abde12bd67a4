#include "report/analysis/check/private.h"

struct belonging {
    void *thing;
    GDestroyNotify destroy;
};

struct merger {
    glh_check *check;
    GHashTable *faults;         /* struct glh_check_error, by what makes it one */
    GHashTable *last_processes; /* that had each */
    uint64_t left_out[GLH_BLAME_COUNT];
};

void *glh_check_keep(glh_check *check, void *thing, GDestroyNotify destroy)
{
    g_array_append_vals(check->belongings, &(struct belonging){thing, destroy}, 1);
    return thing;
}

const char *glh_check_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

void glh_check_note(glh_check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find(check->notes, g_intern_string(text), NULL))
        g_ptr_array_add(check->notes, (char *)g_intern_string(text));
}

static GArray *new_array(glh_check *check, size_t element_bytes)
{
    return glh_check_keep(check, g_array_new(false, false, element_bytes),
                          (GDestroyNotify)g_array_unref);
}

/* A lock is meant whole, and not by its first word. */
static void drop_last_members(const char **path)
{
    const char *inner = *path ? strstr(*path, "__") : NULL;
    while (inner && inner > *path && !strchr(".>", inner[-1]))
        inner = strstr(inner + 1, "__");
    if (inner)
        *path =
            inner == *path
                ? NULL
                : glh_check_text("%.*s", (int)(inner - *path - (inner[-1] == '>' ? 2 : 1)), *path);
}

static struct glh_check_data name_lock(const struct glh_check_process *process,
                                       const struct glh_log_error *error,
                                       const struct glh_log_address *address)
{
    struct glh_check_data lock = glh_check_name_address(process, error, address);
    drop_last_members(&lock.element);
    drop_last_members(&lock.field);
    return lock;
}

static struct glh_check_access name_access(const struct glh_check_process *process,
                                           const struct glh_log_access *logged)
{
    return (struct glh_check_access){glh_check_stack(process, logged->stack), logged->verb,
                                     logged->bytes, logged->thread};
}

/* "acquisition of lock at 0x10C0E0" becomes "acquisition of A". */
static const char *with_locks_named(const char *text, const struct glh_check_error *error)
{
    g_autoptr(GString) named = g_string_new(text);
    const struct glh_check_data *locks[] = {&error->data, &error->second};
    for (size_t i = 0; i < G_N_ELEMENTS(locks); i++) {
        g_autofree char *unnamed =
            g_strdup_printf("of lock at 0x%" G_GINT64_MODIFIER "X", locks[i]->address);
        g_autofree char *name = g_strconcat("of ", locks[i]->element, NULL);
        if (locks[i]->element)
            g_string_replace(named, unnamed, name, 1);
    }
    return g_intern_string(named->str);
}

static struct glh_check_error name_error(const struct glh_check_process *process,
                                         const struct glh_log_error *logged)
{
    struct glh_check_error error = {logged->kind, logged->text, .suppression = logged->suppression};
    bool has_locks = logged->kind == GLH_ERROR_LOCK_ORDER || logged->kind == GLH_ERROR_LOCK_MISUSE;
    error.access = name_access(process, &logged->access);
    error.earlier = name_access(process, &logged->earlier);
    error.data = (has_locks ? name_lock : glh_check_name_address)(process, logged, &logged->data);
    error.second =
        (has_locks ? name_lock : glh_check_name_address)(process, logged, &logged->second);
    error.origin = glh_check_stack(process, logged->origin);
    if (logged->origin && !error.data.name)
        error.data = glh_check_name_origin(process, logged);
    bool is_free = logged->kind == GLH_ERROR_DOUBLE_FREE ||
                   logged->kind == GLH_ERROR_MISMATCHED_FREE || logged->kind == GLH_ERROR_BAD_FREE;
    if (is_free && !error.data.offset)
        error.data.field = error.data.element = NULL;
    error.notes = new_array(process->check, sizeof(struct glh_check_note));
    GLH_EACH (struct glh_log_note, note, logged->notes)
        g_array_append_vals(error.notes,
                            &(struct glh_check_note){with_locks_named(note->text, &error),
                                                     glh_check_stack(process, note->stack)},
                            1);
    return error;
}

static const char *line_of(const struct glh_check_stack *stack)
{
    const struct glh_location *site = stack ? stack->site : NULL;
    return site ? glh_check_text("%s:%u", site->file ? site->file : site->function, site->line)
                : "";
}

/* One line's errors of one kind on one member are one fault, whatever the element, the thread or
 * the caller. So are a library call's on one object, and a race whichever side came first. */
static char *key_of(const struct glh_check_error *error)
{
    const struct glh_check_stack *stack = error->access.stack;
    bool is_direct = stack && stack->site && stack->site == stack->locations->pdata[0];
    const char *here = error->kind == GLH_ERROR_LEAK ? "" : line_of(stack),
               *there = line_of(error->earlier.stack);
    bool is_swapped = strcmp(here, there) > 0;
    return g_strdup_printf(
        "%d %d %p %p %p %s %s %s", error->kind, error->doubt != NULL, (void *)error->data.key,
        (void *)error->second.key, is_direct ? (void *)error->data.field : NULL,
        is_swapped ? there : here, is_swapped ? here : there,
        error->kind == GLH_ERROR_OTHER || error->kind == GLH_ERROR_CRASH ? error->text : "");
}

static void add_error(struct merger *merger, const struct glh_check_process *process,
                      const struct glh_log_error *logged)
{
    struct glh_check_error named = name_error(process, logged);
    if (glh_blame_for(logged) == GLH_BLAME_UNCERTAIN)
        named.doubt =
            logged->kind == GLH_ERROR_LEAK
                ? "Only a pointer into its middle is left, which some programs keep on purpose."
                : "Helgrind could not see what orders this OpenMP code, such as a barrier, a lock "
                  "or a task's dependence.";
    char *key = key_of(&named);
    struct glh_check_error *error = g_hash_table_lookup(merger->faults, key);
    if (!error) {
        error = g_memdup2(&named, sizeof named);
        g_ptr_array_add(named.doubt ? merger->check->uncertain : merger->check->errors, error);
    }
    g_hash_table_insert(merger->faults, key, error);
    error->count += logged->count;
    error->lost_bytes += logged->lost_bytes;
    error->indirect_bytes += logged->indirect_bytes;
    error->processes += g_hash_table_lookup(merger->last_processes, error) != process->log;
    g_hash_table_insert(merger->last_processes, error, (void *)process->log);
}

static void add_log(struct merger *merger, const glh_checker_log *log, bool is_launcher)
{
    glh_check *check = merger->check;
    g_autoptr(GPtrArray) errors = g_ptr_array_new();
    GLH_EACH_POINTER (struct glh_log_error, error, log->errors) {
        enum glh_blame blame = is_launcher ? GLH_BLAME_LAUNCHER : glh_blame_for(error);
        merger->left_out[blame]++;
        if (blame <= GLH_BLAME_UNCERTAIN)
            g_ptr_array_add(errors, error);
    }
    if (!errors->len)
        return;
    g_autoptr(GHashTable) modules = glh_check_find_modules(check, errors);
    g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
    g_autoptr(glh_block_namer) namer = glh_block_namer_new(check->symbolizer, errors->len);
    struct glh_check_process process = {check, log, modules, namer, blocks};
    GLH_EACH_POINTER (struct glh_log_error, error, errors) {
        glh_check_correct_stack(&process, error);
        glh_check_add_blocks(&process, error);
    }
    GLH_EACH_POINTER (struct glh_log_error, error, errors)
        add_error(merger, &process, error);
}

static void note_left_out(const struct merger *merger)
{
    static const char *const sources[GLH_BLAME_COUNT] = {
        [GLH_BLAME_THREADS] = "from inside the C library's threads, locks and streams",
        [GLH_BLAME_OPENMP] =
            "from inside the OpenMP runtime, or between code that it may have ordered",
        [GLH_BLAME_MPI] = "from the MPI library's own work",
        [GLH_BLAME_LAUNCHER] =
            "from installed programs, such as a shell or mpirun, that ran beside yours"};
    for (enum glh_blame blame = 0; blame < GLH_BLAME_COUNT; blame++)
        if (sources[blame] && merger->left_out[blame])
            glh_check_note(merger->check, "Left out: %" G_GUINT64_FORMAT " report%s %s.",
                           merger->left_out[blame], merger->left_out[blame] == 1 ? "" : "s",
                           sources[blame]);
}

static int leaks_last(const void *left, const void *right)
{
    const struct glh_check_error *a = *(void *const *)left, *b = *(void *const *)right;
    return GLH_ORDER(a->kind == GLH_ERROR_LEAK, b->kind == GLH_ERROR_LEAK)
               ?: GLH_ORDER(b->lost_bytes, a->lost_bytes);
}

glh_check *glh_check_new(const GPtrArray *logs)
{
    glh_check *check = g_new(glh_check, 1);
    *check = (glh_check){.errors = g_ptr_array_new_with_free_func(g_free),
                         .uncertain = g_ptr_array_new_with_free_func(g_free),
                         .notes = g_ptr_array_new(),
                         .symbolizer = glh_symbolizer_new(),
                         .belongings = g_array_new(false, false, sizeof(struct belonging))};
    g_autoptr(GHashTable) faults = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) last_processes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
    struct merger merger = {check, faults, last_processes};
    GLH_EACH_POINTER (glh_checker_log, log, logs) {
        check->tool = check->tool ? check->tool : log->tool;
        check->command = check->command ? check->command : log->command;
        check->processes += g_hash_table_add(pids, GSIZE_TO_POINTER(log->pid));
        check->suppressed += log->suppressed;
        if (log->errors->len)
            add_log(&merger, log, glh_is_launcher(log, logs));
    }
    note_left_out(&merger);
    g_ptr_array_sort(check->errors, leaks_last);
    g_ptr_array_sort(check->uncertain, leaks_last);
    return check;
}

void glh_check_free(glh_check *check)
{
    GLH_EACH (struct belonging, belonging, check->belongings)
        belonging->destroy(belonging->thing);
    g_array_unref(check->belongings);
    g_ptr_array_unref(check->errors);
    g_ptr_array_unref(check->uncertain);
    g_ptr_array_unref(check->notes);
    glh_symbolizer_free(check->symbolizer);
    g_free(check);
}
