/* Valgrind is asked to keep every register up to date, because it would otherwise drop loads whose
 * value is not used before the tool can see them. This takes back what that costs. */
#pragma once
#include "sim/tool/host/core.h"

/* Removes the writes to registers that are overwritten before anything reads them. A faulting
 * access keeps all registers if `is_precise`, and else only the stack pointer. */
void glh_prune_register_writes(IRSB *block, const VexGuestLayout *layout, bool is_precise);
