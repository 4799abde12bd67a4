/* Valgrind's core: its tool interface, and the few private symbols that the tool needs. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <pub_tool_basics.h>

#include <pub_tool_xarray.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_clientstate.h>
#include <pub_tool_debuginfo.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_stacktrace.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vki.h>
#include <pub_tool_wordfm.h>

extern Addr VG_(brk_base), VG_(brk_limit);
Bool VG_(am_create_reservation)(Addr start, SizeT length, ShrinkMode mode, SSizeT extra);
SysRes VG_(am_mmap_anon_fixed_client)(Addr start, SizeT length, UInt protection);
SysRes VG_(am_mmap_anon_float_valgrind)(SizeT length);
void VG_(discard_translations)(Addr start, ULong length, const HChar *who);
Int VG_(safe_fd)(Int descriptor);

/* The name under which Valgrind counts the tool's memory. */
#define GLH_COST_CENTRE "glheap"

/* Gives the program's brk room to grow. Valgrind's stops at 8 MiB, which changes the heap. */
void glh_widen_brk(void);

/* Makes room for `count` elements in an array from VG_(malloc), which may be NULL. */
void *glh_reserve(void *array, uint32_t *capacity, uint32_t count, size_t element_bytes);

/* Keeps the core from reading the symbols of the files that are mapped from now on. */
extern bool glh_skips_symbols;

uint64_t glh_monotonic_ns(void);
