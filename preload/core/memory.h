/* The library's own memory, far from the program's so that its layout stays as it was. All of it is
 * zeroed, and any request may fail with NULL. It takes at most a sixteenth of the limit on address
 * space or data, or 4 MiB if that is more. Safe in a signal handler. */
#pragma once
#include "preload/core/base.h"

void *glh_map(size_t bytes);
void glh_unmap(void *start, size_t bytes);

/* The soft limit on a resource. */
uint64_t glh_limit(int resource);

/* Reads the lower of the limits on address space and data anew. */
uint64_t glh_memory_limit(void);

/* False if this much more would leave too little of our share for the tags. */
bool glh_memory_is_plentiful(size_t bytes);

/* For the leak scan, since the program needs no more memory by then. */
void glh_memory_lift_budget(void);

/* The program has called mlockall with MCL_FUTURE. */
extern GLH_PRIVATE bool glh_locks_new_mappings;

/* Aligned to 16 bytes. */
void *glh_allocate(size_t bytes);

/* Fills an empty slot with new memory, unless another thread does first; returns what it holds. */
void *glh_allocate_once(void **slot, size_t bytes);

enum { GLH_DENSE_BYTES = 16 * 1024 };

/* A piece that will all be used, from a huge page if the kernel has one. The first requests get
 * NULL, so that a half-used huge page is a small part of the whole. */
void *glh_allocate_dense(void);

bool glh_is_our_memory(uintptr_t address);

/* The range that holds it, with holes. */
void glh_our_memory(uintptr_t *start, uintptr_t *end);
