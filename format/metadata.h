/* The keys of a recording's metadata. Any may be absent; a counter that is absent is 0. */
#pragma once

/* Text. */
#define GLH_META_PROGRAM "program" /* the executable's path */
#define GLH_META_COMMAND "command" /* set by the launcher; the library stores no arguments */
#define GLH_META_HOST "host"
#define GLH_META_MACHINE "machine"                 /* as uname gives it; x86_64 if absent */
#define GLH_META_SOURCE "source"                   /* the name of the source in use at the end */
#define GLH_META_WHY_NOT "why_not"                 /* why no better source was used */
#define GLH_META_JOB "job"                         /* the same in all ranks of a job */
#define GLH_META_ARRAY_TASK "job.array_task"       /* "slurm array 12 task 3." */
#define GLH_META_HUGE_PAGES_MODE "huge_pages.mode" /* always, madvise or never */
#define GLH_META_NOTE_PREFIX "note."               /* a sentence for the report to print */

/* Numbers. */
#define GLH_META_PID "pid"
#define GLH_META_RANK "rank"
#define GLH_META_JOB_SIZE "job.size"     /* ranks */
#define GLH_META_PAGE_BYTES "page_bytes" /* 4096 if absent */
#define GLH_META_LINE_BYTES "line_bytes" /* of a cache line; 64 if absent */
#define GLH_META_START_NS "start_ns"     /* since 1970 */
#define GLH_META_RATE "rate"             /* samples a second, as asked for */
#define GLH_META_DEPTH "depth"
#define GLH_META_MIN_BLOCK "min_block"
#define GLH_META_LIGHT "light" /* small blocks were counted in batches of this many */
#define GLH_META_DRAM_TICKS "probe.dram_ticks" /* a slower probe reads as DRAM */
#define GLH_META_OWN_MALLOC "own_malloc"       /* 1: the program's malloc hides its blocks */
#define GLH_META_LEAKS_SCANNED "leaks_scanned"
#define GLH_META_COUNTER_PREFIX "counter." /* whole-run totals, from the launcher */

/* What the launcher saw of the run, in its first file. */
#define GLH_META_RUN_STATUS "run.status"
#define GLH_META_RUN_SIGNAL "run.signal"   /* in place of a status */
#define GLH_META_RUN_USER_NS "run.user_ns" /* of all processes that were waited for */
#define GLH_META_RUN_SYSTEM_NS "run.system_ns"
#define GLH_META_RUN_FILE_PREFIX "run.file." /* and a descendant's start_ns: its file's name */

/* Numbers that are updated while the process runs. */
#define GLH_META_WALL_NS "wall_ns"
#define GLH_META_USER_NS "user_ns"
#define GLH_META_SYSTEM_NS "system_ns"
#define GLH_META_PAGE_FAULTS "page_faults"
#define GLH_META_HUGE_PAGES_ADVISED "huge_pages.advised" /* calls that asked for them */
#define GLH_META_PAUSED_PERIOD "paused_period" /* of samples dropped while paused or delayed */
#define GLH_META_PEAK_BYTES "heap.peak_bytes"
#define GLH_META_PEAK_NS "heap.peak_ns"
#define GLH_META_OWN_BYTES "own_bytes" /* the most of the library's memory that was resident */

/* Processes that the run's limits kept from a file; and 1 in such a one that got it later. */
#define GLH_META_TURNED_AWAY "run.turned_away"
#define GLH_META_LET_IN "run.let_in"

/* Why a recording that is not GLH_ENDED went no further. */
#define GLH_META_END "end"
enum glh_end { GLH_END_NONE, GLH_END_EXEC, GLH_END_STOPPED };

/* Counts of what could not be recorded. */
#define GLH_META_LOST_PREFIX "lost."
#define GLH_META_LOST_SAMPLES "lost.samples"     /* by the kernel, or to a full disk */
#define GLH_META_LOST_THROTTLED "lost.throttled" /* times that the kernel paused an event */
#define GLH_META_LOST_BLOCKS "lost.blocks"       /* not tagged and not counted */
#define GLH_META_LOST_STACKS "lost.stacks"       /* cut short, because their table was full */
#define GLH_META_LOST_PROCESSES "lost.processes" /* a cause may follow, after a dot */
#define GLH_META_LOST_MAPPINGS "lost.mappings"   /* shared ones; absent if none was looked for */
#define GLH_META_LOST_MODULES "lost.modules"
#define GLH_META_LOST_THREADS "lost.threads" /* not sampled */
#define GLH_META_LOST_NAMES "lost.names"     /* of blocks and phases */

/* Counts of wrong calls to glheap.h. */
#define GLH_META_MISUSE_PREFIX "misuse."
#define GLH_META_MISUSE_NAME "misuse.name"       /* a null, empty or unreadable name */
#define GLH_META_MISUSE_BLOCK "misuse.block"     /* naming what is no block; an empty range */
#define GLH_META_MISUSE_RELEASE "misuse.release" /* of what was never declared */
#define GLH_META_MISUSE_OVERLAP "misuse.overlap" /* declaring over a declared block */
