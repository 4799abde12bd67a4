/* Feeds the program's accesses and blocks to the changes that `glheap whatif` tries. Each of these
 * may be called in any run. */
#pragma once
#include "sim/model/pipeline.h"
#include "sim/tool/sites.h"

extern bool glh_whatif_is_on;

/* `option` is "COUNT,SOCKET" or NULL. Call it once the simulator has its timing. */
void glh_whatif_start(const char *option);

/* Only if it is on. Returns true if the access should be sampled, to show its object's type. */
bool glh_whatif_access(const struct glh_site *site, uint64_t address, bool is_hit, bool is_timed);

/* As glh_timing_run. */
void glh_whatif_run(const struct glh_code_path *path, uint64_t wrong_guesses, uint64_t weight);
void glh_whatif_switch_thread(uint32_t thread);

void glh_whatif_add_block(struct glh_guest_range block);
void glh_whatif_remove_block(uint64_t start);

/* Between batches: asks glheap for plans, if an object has come to matter. */
void glh_whatif_catch_up(void);

void glh_whatif_flush(void);
