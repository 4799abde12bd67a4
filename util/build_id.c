#include "util/build_id.h"

#include <elfutils/libdwelf.h>
#include <glib.h>

void glh_build_id_set(struct glh_module *module, const void *id, size_t bytes)
{
    module->build_id_bytes = MIN(bytes, GLH_MAX_BUILD_ID_BYTES);
    if (bytes)
        memcpy(module->build_id, id, module->build_id_bytes);
}

void glh_build_id_read(Elf *elf, struct glh_module *module)
{
    const void *id = NULL;
    ssize_t bytes = dwelf_elf_gnu_build_id(elf, &id);
    glh_build_id_set(module, id, MAX(bytes, 0));
}

char *glh_build_id_text(const struct glh_module *module)
{
    GString *text = g_string_new("");
    for (uint32_t i = 0; i < MIN(module->build_id_bytes, GLH_MAX_BUILD_ID_BYTES); i++)
        g_string_append_printf(text, "%02x", module->build_id[i]);
    return g_string_free(text, FALSE);
}
