/* The tables of counts that a simulation writes, and the metadata that describes its model.
 *
 * Each table is a name, its columns, and how many of those are keys. Rows with equal keys add up.
 * Columns that recur:
 *   target owner offset   An object, as in struct glh_sample. For a global or a thread-local,
 *                         `offset` is where its ELF symbol starts (or the gap between two symbols
 *                         does); for the other targets it is 0. All stacks are one object, owner 0,
 *                         which the samples of each instruction divide among the locals. So the
 *                         tables of --explain have the instruction's address as a stack's `offset`.
 *   module instruction    An instruction's address in memory. With module 0, see the labels.
 *   dump                  The phase that a dump of Callgrind's made of the counts, or 0.
 *   level                 enum glh_sim_level
 */
#pragma once

/* What served an access. One that spans two lines counts once, at the slower of their levels. */
enum glh_sim_level { GLH_SIM_L1, GLH_SIM_L2, GLH_SIM_L3, GLH_SIM_DRAM, GLH_SIM_LEVELS };

/* Every data access, by the level that served it. `access` is GLH_READ, GLH_WRITE, or both for an
 * instruction that modifies memory, which is one access and counts as a read. `phase` is a string.
 * `thread` is a tid, or 0 for the threads past the first GLH_SIM_MAX_THREADS. */
#define GLH_TABLE_ACCESSES "accesses"
#define GLH_ACCESSES_COLUMNS                                                                       \
    "target owner offset module instruction phase thread access l1 l2 l3 dram tlb_misses"
enum { GLH_ACCESSES_KEYS = 8, GLH_ACCESSES_PHASE = 5, GLH_SIM_MAX_THREADS = 1024 };

/* Names the instructions of a trace that has no binaries. Both are strings, and may be 0. */
#define GLH_TABLE_LABELS "labels"
#define GLH_LABELS_COLUMNS "instruction function library"
enum { GLH_LABELS_KEYS = 3 };

/* In a replay. The member that the trace names for the sample that was taken at `time`. */
#define GLH_TABLE_MEMBERS "members"
#define GLH_MEMBERS_COLUMNS "time member"
enum { GLH_MEMBERS_KEYS = 2 };

/* With --explain. Why accesses missed a level: the line had never been used; a fully associative
 * cache of the same size would have missed too; or it would have hit. */
#define GLH_TABLE_CAUSES "causes"
#define GLH_CAUSES_COLUMNS "target owner offset module instruction level cold capacity conflict"
enum { GLH_CAUSES_KEYS = 6 };

/* With --explain. Lines that an object fetched and that another's fetch pushed out. */
#define GLH_TABLE_EVICTIONS "evictions"
#define GLH_EVICTIONS_COLUMNS "target owner offset by_target by_owner by_offset level lines"
enum { GLH_EVICTIONS_KEYS = 7 };

/* With --explain. The bytes that an object fetched into L1, and those used while they stayed. */
#define GLH_TABLE_LINE_USE "line_use"
#define GLH_LINE_USE_COLUMNS "target owner offset fetched_bytes used_bytes"
enum { GLH_LINE_USE_KEYS = 3 };

/* With --explain, for L1 and L2. */
#define GLH_TABLE_SETS "sets"
#define GLH_SETS_COLUMNS "target owner offset level set misses"
enum { GLH_SETS_KEYS = 5 };

/* With --explain. Consecutive stretches of the process's accesses, by the level that served them.
 */
#define GLH_TABLE_TIMELINE "timeline"
#define GLH_TIMELINE_COLUMNS "first_access l1 l2 l3 dram"
enum { GLH_TIMELINE_KEYS = 1 };

/* With --calls, or from a trace with fetches. Code has caches of its own, so that data's counts
 * are the same without it. `branches` are the conditional ones; the last three need --branches. */
#define GLH_CODE_COLUMNS                                                                           \
    "executed i1_misses i3_misses branches taken mispredicted indirect indirect_mispredicted"
#define GLH_TABLE_INSTRUCTIONS "instructions"
#define GLH_INSTRUCTIONS_COLUMNS "dump module instruction " GLH_CODE_COLUMNS
enum { GLH_INSTRUCTIONS_KEYS = 3 };

/* With --calls. The same by thread. */
#define GLH_TABLE_THREAD_CODE "thread_code"
#define GLH_THREAD_CODE_COLUMNS "dump thread " GLH_CODE_COLUMNS
enum { GLH_THREAD_CODE_KEYS = 2 };

/* With --calls. Calls and tail calls from an instruction to a function's first one, with all that
 * happened until they returned. The last two leave out calls to a function already on the stack. */
#define GLH_TABLE_CALLS "calls"
#define GLH_CALLS_COLUMNS                                                                          \
    "dump module instruction callee_module callee calls " GLH_CODE_COLUMNS " "                     \
    "read_l1 read_l2 read_l3 read_dram write_l1 write_l2 write_l3 write_dram tlb_misses "          \
    "outermost_executed outermost_cycles"
enum { GLH_CALLS_KEYS = 5 };

/* With --calls. Operations of Valgrind's intermediate code, as Lackey counts them. `type` is a
 * string: I8, I64, F64, V256 and so on. */
#define GLH_TABLE_OPERATIONS "operations"
#define GLH_OPERATIONS_COLUMNS "type loads stores arithmetic"
enum { GLH_OPERATIONS_KEYS = 1 };

/* Text, as "32K,8,64 256K,8,64 2M,16,64 64,4,4K": L1, L2 and L3 as bytes, ways and line, then the
 * TLB as entries, ways and page. Two simulations are comparable if these are equal. */
#define GLH_META_GEOMETRY "sim.geometry"
#define GLH_META_CODE_GEOMETRY "sim.code_geometry" /* L1 for instructions, in the same form */
#define GLH_META_BRANCHES "sim.branches"           /* 1 with --branches */
#define GLH_META_TRACE_FORMAT "sim.trace_format"   /* only in a replay: Gleipnir, Lackey, Dinero */

/* Numbers: the modelled cycles of an access that each level serves. A TLB miss adds none. */
#define GLH_META_CYCLES_L1 "sim.cycles.l1"
#define GLH_META_CYCLES_L2 "sim.cycles.l2"
#define GLH_META_CYCLES_L3 "sim.cycles.l3"
#define GLH_META_CYCLES_DRAM "sim.cycles.dram"
#define GLH_META_CYCLES                                                                            \
    {                                                                                              \
        GLH_META_CYCLES_L1, GLH_META_CYCLES_L2, GLH_META_CYCLES_L3, GLH_META_CYCLES_DRAM           \
    }

#define GLH_META_LOST_ROWS "lost.rows" /* of these tables, because the file was full */
