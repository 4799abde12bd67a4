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
    bool is_ours;        /* libglheap.so or Valgrind's own, whose code is not simulated */
    bool is_only_for_us; /* a library that ours needs, and that the program has not called */
    uint64_t tls_offset, tls_bytes; /* below the thread pointer */

    /* Read when first needed. */
    struct glh_boundaries globals, thread_locals;
    uint32_t first_variable;
};

static inline struct glh_guest_range glh_module_range(const struct glh_guest_module *module)
{
    return (struct glh_guest_range){module->record.start, module->record.end - module->record.start,
                                    module->number};
}

/* The module whose code has just been mapped at an address, or NULL if that is no ELF file. */
struct glh_guest_module *glh_modules_map(uint64_t address);

/* Marks one module that lies within these addresses as unmapped. NULL once there is none. */
struct glh_guest_module *glh_modules_unmap_one(struct glh_guest_span span);

/* Writes them all to a new recording. */
void glh_modules_write(void);

/* NULL past the last. */
struct glh_guest_module *glh_module_numbered(uint32_t number);

/* The one that the process started in. */
bool glh_module_is_loader(uint32_t number);

/* Call for each superblock that is translated. */
void glh_modules_note_block(uint64_t address);

/* NULL for an address in none. */
struct glh_guest_module *glh_module_at(uint64_t address);

/* Finds the global or thread-local at an offset, and its span in those terms. Returns a number
 * that no other variable has. */
uint32_t glh_module_variable(struct glh_guest_module *module, enum glh_target target,
                             uint64_t offset, struct glh_guest_span *span);
