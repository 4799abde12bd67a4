/* Valgrind says what an address is only in English. These read its sentences into an error. */
#pragma once
#include "format/checker_log.h"

glh_checker_log *glh_checker_log_new(void);
void glh_checker_log_free(glh_checker_log *log);

/* An array that the log owns. */
GArray *glh_log_array(glh_checker_log *log, size_t element_bytes);

/* `notes` is struct glh_log_note: the headline with the error's own stack, then the others.
 * Returns the error, which is added to the log; or NULL for what is none, such as a reachable
 * block. */
struct glh_log_error *glh_log_add_error(glh_checker_log *log, const char *checker_kind,
                                        const GArray *notes);

/* Adds a crash, unless the signal came from outside or the last error has told of it. */
void glh_log_add_signal(glh_checker_log *log, const char *name, GArray *stack);
