/* The executable and the shared libraries, found without the loader's lock. */
#pragma once
#include "format/recording.h"
#include "preload/core/base.h"

struct glh_loaded_module {
    struct glh_link link;
    struct glh_module record;
    uint32_t written_in; /* the generation */
    bool unloaded;
    struct glh_loaded_module *next_with_tls;
    const void *unwind_table; /* .eh_frame_hdr */
    uintptr_t tls_offset;     /* below the thread pointer; 0 unless loaded at start-up */
    uint64_t tls_bytes;
    char path[];
};

/* Counts the modules that have been unloaded. */
extern GLH_PRIVATE uint32_t glh_module_unloads;

/* Lists the modules that are loaded at start-up. The callback runs whenever one has been unloaded.
 */
void glh_modules_start(void (*callback)(void));

/* Writes all that are loaded to a new recording. */
void glh_modules_write(void);

/* The module whose code or data holds the address, or NULL. Needs the work stack. */
struct glh_loaded_module *glh_module_at(uintptr_t address);

/* The module whose static thread-local data lies this far below the thread pointer, or NULL. */
struct glh_loaded_module *glh_module_with_tls(uintptr_t below);

/* Its id in this process's recording, or 0. */
uint32_t glh_module_id(struct glh_loaded_module *module);

/* The loader frees a module's link map as it unloads it, and before it can load another in its
 * place. That catches what a hook on dlclose would miss or see too late. */
void glh_modules_notice_free(const void *block);

/* Stands in for that in a program whose own `free` hides ours. */
void glh_modules_look_for_unloads(void);

bool glh_is_our_code(uintptr_t address);

static inline bool glh_module_holds(const struct glh_loaded_module *module, uintptr_t address)
{
    return address - module->record.start < module->record.end - module->record.start;
}
