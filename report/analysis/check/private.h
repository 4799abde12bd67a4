/* Shared by the files that build a glh_check. */
#pragma once
#include "report/analysis/check/check.h"
#include "report/analysis/profile/blocks.h"

/* A binary as one process had it mapped. */
struct glh_check_module {
    const char *path;
    glh_binary *binary; /* NULL unless its bias was found */
    uint64_t bias;
    GPtrArray *frames; /* struct glh_log_frame: some of those that lie in it */
};

/* One log while it is added. */
struct glh_check_process {
    glh_check *check;
    const glh_checker_log *log;
    GHashTable *modules; /* struct glh_check_module, by path */
    glh_block_namer *namer;
    GHashTable *blocks; /* the namer's numbers, by the stack of an allocation */
};

/* check.c */
void *glh_check_keep(glh_check *check, void *thing, GDestroyNotify destroy);
const char *glh_check_text(const char *format, ...) G_GNUC_PRINTF(1, 2); /* interned */

/* stacks.c. The XML has addresses in memory, but does not say where the binaries were loaded. */
GHashTable *glh_check_find_modules(glh_check *check, const GPtrArray *errors);
/* NULL if the frame's binary is unknown, gone or rebuilt. */
const struct glh_check_module *glh_check_module(const struct glh_check_process *process,
                                                const struct glh_log_frame *frame);
/* Memcheck puts an error in the first instruction after a call or a jump down to that call. */
void glh_check_correct_stack(const struct glh_check_process *process, struct glh_log_error *error);
/* NULL for NULL. */
const struct glh_check_stack *glh_check_stack(const struct glh_check_process *process,
                                              const GArray *frames);

/* data.c. Every error's blocks are added before the first is named. */
void glh_check_add_blocks(struct glh_check_process *process, const struct glh_log_error *error);
struct glh_check_data glh_check_name_address(const struct glh_check_process *process,
                                             const struct glh_log_error *error,
                                             const struct glh_log_address *address);
struct glh_check_data glh_check_name_origin(const struct glh_check_process *process,
                                            const struct glh_log_error *error);

/* runtimes.c */
enum glh_blame {
    GLH_BLAME_PROGRAM,
    GLH_BLAME_UNCERTAIN,
    GLH_BLAME_THREADS,
    GLH_BLAME_OPENMP,
    GLH_BLAME_MPI,
    GLH_BLAME_LAUNCHER,
    GLH_BLAME_COUNT
};
bool glh_frame_is_checkers(
    const struct glh_log_frame *frame); /* Valgrind's code, or our wrappers */
bool glh_frame_is_system(const struct glh_log_frame *frame);
enum glh_blame glh_blame_for(const struct glh_log_error *error);
/* A shell, make or mpirun that only led to the user's programs. */
bool glh_is_launcher(const glh_checker_log *log, const GPtrArray *logs);
