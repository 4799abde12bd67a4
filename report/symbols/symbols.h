/* Turns a recording's addresses into lines, variables and types.
 *
 * Every result is plain data that lives as long as the symbolizer, and asking again is a hash
 * lookup. Nothing here fails: missing or damaged files only leave members NULL or 0. Text comes
 * from the program and may be any bytes. Nothing is thread-safe. */
#pragma once
#include "report/read/recording.h"
#include "report/symbols/binary/symbolizer.h"
#include "report/symbols/dwarf/lines.h"
#include "report/symbols/dwarf/variables.h"
#include "report/symbols/lang/fields.h"
#include "report/symbols/lang/language.h"
#include "report/symbols/naming/allocation.h"

/* Borrows both. The names packed in the recording are used before the binaries. */
glh_symbols *glh_symbols_new(glh_symbolizer *symbolizer, const glh_recording *recording);
void glh_symbols_free(glh_symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_symbols, glh_symbols_free)

/* The innermost function at an address in memory; never NULL. */
const struct glh_location *glh_symbols_code(glh_symbols *symbols, uint32_t module,
                                            uint64_t address);

/* The same for the call that a frame made. */
const struct glh_location *glh_symbols_frame(glh_symbols *symbols, const struct glh_frame *frame);

/* Never NULL, even for an owner that the recording lacks. */
const struct glh_allocation *glh_symbols_allocation(glh_symbols *symbols, uint32_t owner);

/* What a sample's instruction accesses, by the pointer that it goes through; NULL if that is
 * unknown. Those that were asked for are packed, and so are those of pools. */
const struct glh_typed_access *glh_symbols_accessed(glh_symbols *symbols,
                                                    const struct glh_sample *sample);

/* The same, with a parameter followed back to what the sample's callers passed. Any member of the
 * result may be NULL. */
struct glh_typed_access glh_symbols_follow_access(glh_symbols *symbols,
                                                  const struct glh_sample *sample);

/* What holds an address, given as a sample's target (GLH_TARGET_GLOBAL, _THREAD_LOCAL or _STACK),
 * owner and offset. Never NULL. */
const struct glh_variable *glh_symbols_variable(glh_symbols *symbols, enum glh_target target,
                                                uint32_t owner, int64_t offset);

/* Sentences with cause and remedy about the binaries that were asked about so far: stripped,
 * rebuilt or missing. Free the array; the interned strings stay. */
GPtrArray *glh_symbols_warnings(glh_symbols *symbols);

/* Whether the recording has no packed names, or a binary's files now give more than they do. */
bool glh_symbols_need_packing(const glh_symbols *symbols);

/* The bytes of a GLH_CHUNK_NAMES: the results for all the recording's frames, owners, samples and
 * tables, and any others given so far. */
GBytes *glh_symbols_pack(glh_symbols *symbols);
