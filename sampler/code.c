#include "sampler/code.h"

#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#include "base/eh_frame.h"
#include "base/loaded_object.h"
#include "sampler/memory.h"

enum { REACH = 2048 };

/* The start of an FDE, as compilers write it for all but the large code model. */
struct fde {
    uint32_t bytes, cie;
    int32_t function; /* from this member */
    uint32_t function_bytes;
};

static void narrow_to_function(struct glh_code *code, const struct dl_find_object *module,
                               uint64_t address)
{
    if (!glh_is_readable((uint64_t)module->dlfo_eh_frame, sizeof(struct glh_fde_index)))
        return;
    uint64_t at = glh_find_fde(module->dlfo_eh_frame, (uint64_t)module->dlfo_map_end, address);
    struct fde fde;
    if (!at || !glh_is_readable(at, sizeof fde))
        return;
    memcpy(&fde, (const void *)at, sizeof fde);
    uint64_t start = at + offsetof(struct fde, function) + fde.function;
    if (address - start >= fde.function_bytes)
        return;
    code->starts_function = start >= code->start;
    code->start = MAX(code->start, start);
    code->end = MIN(code->end, start + fde.function_bytes);
}

const struct glh_other_process *glh_other_process;
__thread uint8_t *glh_generated_code_copy __attribute__((tls_model("initial-exec")));

/* A compiler at run time may be unmapping the neighbouring pages at this moment. */
static struct glh_code generated_code(uint64_t address)
{
    uint64_t page = address & -(uint64_t)GLH_SMALLEST_PAGE;
    struct glh_code code = {page, page + GLH_SMALLEST_PAGE};
    if (!glh_generated_code_copy)
        return code;
    code.shift = (uint64_t)glh_generated_code_copy - page;
    return glh_copy_anywhere(page, GLH_SMALLEST_PAGE, glh_generated_code_copy)
               ? code
               : (struct glh_code){0};
}

struct glh_code glh_code_around(uint64_t address)
{
    if (glh_other_process)
        return glh_other_process->code_around(glh_other_process->context, address);
    uint64_t page = glh_page_down(address), page_end = page + glh_page_bytes();
    if (!glh_is_readable(page, 1))
        return (struct glh_code){0};
    struct dl_find_object module;
    if (!glh_find_object(address, &module))
        return generated_code(address);

    struct glh_code code = {.start = MAX(address - REACH, (uint64_t)module.dlfo_map_start),
                            .end = MIN(address + REACH, (uint64_t)module.dlfo_map_end),
                            .in_module = true};
    narrow_to_function(&code, &module, address);
    if (code.start < page && !glh_is_readable(code.start, 1)) {
        code.start = page;
        code.starts_function = false;
    }
    if (code.end > page_end && !glh_is_readable(page_end, 1))
        code.end = page_end;
    return code;
}
