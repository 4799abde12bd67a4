/* The executable and the libraries, found as their code is mapped and numbered from 1. */
#pragma once
#include "sim/tool/host/binary.h"
#include "sim/tool/host/ranges.h"
#include "sim/tool/run.h"

struct glh_guest_module {
    struct glh_module record;
    char *path;
    uint32_t number;
    bool is_mapped;
    bool is_ours; /* libglheap.so or Valgrind's own, whose code is not simulated */
    uint64_t tls_offset, tls_bytes; /* below the thread pointer */

    /* Read when first needed. */
    struct glh_borders globals, thread_locals;
    uint32_t first_variable;
};

void glh_modules_note_code(uint64_t address);
void glh_modules_note_unmap(struct glh_span span);

/* Writes them all to a new recording. */
void glh_modules_write(void);

/* NULL past the last. */
struct glh_guest_module *glh_module_numbered(uint32_t number);

/* NULL for an address in none. */
struct glh_guest_module *glh_module_at(uint64_t address);

/* Finds the global or thread-local at an offset, and its span in those terms. Returns a number
 * that no other variable has. */
uint32_t glh_module_variable(struct glh_guest_module *module, enum glh_target target,
                             uint64_t offset, struct glh_span *span);
