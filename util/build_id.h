/* A module's GNU build ID. */
#pragma once
#include <libelf.h>

#include "format/recording.h"

/* A file without one leaves the module with none. */
void glh_build_id_read(Elf *elf, struct glh_module *module);

/* A longer one than a recording holds is cut. */
void glh_build_id_set(struct glh_module *module, const void *id, size_t bytes);

/* In hex. The caller frees it. */
char *glh_build_id_text(const struct glh_module *module);
