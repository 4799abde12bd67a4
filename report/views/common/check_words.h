/* The wording of `glheap check`'s errors. */
#pragma once
#include "report/analysis/check/check.h"

/* As JSON has it: "overflow", "use-after-free", ... */
const char *glh_error_kind_name(enum glh_error_kind kind);
const char *glh_error_kind_meaning(enum glh_error_kind kind);

/* These return new strings. */

/* "orders[6].price", or as much of that as is known. */
char *glh_data_words(const struct glh_check_data *data);

/* "read of 8 bytes at orders[6].price, 8 bytes past its end". */
char *glh_error_words(const struct glh_check_error *error);

/* "write of 8 bytes by thread 2". */
char *glh_access_words(const struct glh_check_access *access);
