/* The library's own memory, far from the program's so that its layout stays as it was. All of it is
 * zeroed, none is given back, and any request may fail with NULL. Safe in a signal handler. */
#pragma once
#include "preload/core/base.h"

void *glh_map(size_t bytes);

/* Aligned to 16 bytes. */
void *glh_allocate(size_t bytes);

/* Fills an empty slot with new memory, unless another thread does first; returns what it holds. */
void *glh_allocate_once(void **slot, size_t bytes);

enum { GLH_DENSE_BYTES = 32 * 1024 };

/* A piece that will all be used, from a huge page if the kernel has one. The first requests get
 * NULL, so that a half-used huge page is a small part of the whole. */
void *glh_allocate_dense(void);

bool glh_is_our_memory(uintptr_t address);
