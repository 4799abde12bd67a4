/* Reads the program's memory for the leak scan, with no fault and no wait for a file or device. */
#pragma once
#include "preload/leak/spans.h"

#define GLH_WORD sizeof(uintptr_t)

/* The unit in which the scan reads and indexes memory. None crosses a page. */
enum { GLH_CELL = GLH_SMALLEST_PAGE, GLH_CELL_SHIFT = __builtin_ctz(GLH_CELL) };

/* `is_still` says that no other thread can unmap anything. False if nothing can be read. */
bool glh_reading_begin(bool is_still);
void glh_reading_end(void);

/* `words` is what lies at `address`, within one cell, and may be a copy. */
typedef void glh_word_visitor(uintptr_t address, const uintptr_t *words, size_t count,
                              void *context);

/* Visits the aligned words of the pages that were ever touched and can be read. */
void glh_visit_mapped_words(struct glh_span span, glh_word_visitor *visit, void *context);

/* The same, and faster, for a heap block. */
void glh_visit_block_words(struct glh_span span, glh_word_visitor *visit, void *context);

/* 0 if the address is unaligned or cannot be read. */
uintptr_t glh_peek(uintptr_t address);
