/* Any bytes as a module's unwind tables, which the library reads inside the profiled program. */
#include <stdlib.h>

#include "base/eh_frame.h"
#include "preload/unwind/rules.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < sizeof(struct glh_fde_index))
        return 0;
    uintptr_t start = (uintptr_t)data;
    struct glh_loaded_module module = {.record = {.start = start, .end = start + size},
                                       .unwind_table = data};
    for (uintptr_t offset = 1; offset < 256; offset += 15) {
        struct glh_rule rule = {.pc = start + offset, .module = &module};
        glh_compute_rule(&rule);
        if (rule.cfa.base == GLH_BASE_CFA)
            abort();
    }
    return 0;
}
