/* Adds the code that turns a superblock's accesses, and maybe its instructions, into events. */
#pragma once
#include "sim/tool/host/core.h"

IRSB *glh_instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                     const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                     IRType host_word);

/* From now on, a faulting access leaves every register right, for a handler that resumes it. */
void glh_instrument_for_faults(void);
