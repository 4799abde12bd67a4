/* Lists the mappings that other processes may have too, with what tells their memory apart. */
#pragma once
#include "format/recording.h"
#include "preload/core/live_block.h"

/* These return what a new mapping is of: its device, inode and offset. */
struct glh_shared_mapping glh_shared_anonymous(void);
struct glh_shared_mapping glh_shared_file(int descriptor, uint64_t offset);

/* The same from an address in a mapping on; the id is 0 if that is not shared. */
struct glh_shared_mapping glh_shared_at(uintptr_t address);

void glh_shared_add(struct glh_live_block block, struct glh_shared_mapping memory);
void glh_shared_cut(uintptr_t start, uintptr_t end);

/* The block, if it is shared, has a new context. */
void glh_shared_retag(struct glh_live_block block);

/* Writes those that a forked child inherits. */
void glh_shared_write(void);
