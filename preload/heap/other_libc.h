/* Hooks for a malloc that is not the one we forward to: that of another namespace's libc, or libc's
 * own where the program uses another allocator. */
#pragma once
#include <link.h>

/* In the base namespace, `module` is libc, and only later lookups there change. In another, it is
 * any of its modules. */
void glh_hook_other_libc(Lmid_t namespace, const struct link_map *module);
