/* The finished profile that every view is given: one or more recordings, by object.
 *
 * All of it belongs to the profile. An array is never NULL, and is sorted costliest first unless
 * its comment says otherwise. Text comes from the program and may be any bytes. Times are
 * nanoseconds since the first process of the run started; in a replay they count accesses. */
#pragma once
#include "format/leaks.h"
#include "format/perf_data_source.h"
#include "format/sources.h"
#include "report/symbols/symbols.h"

typedef struct glh_object glh_object;

/* Accesses by the level that served them, in any unit. */
struct glh_level_counts {
    double loads[GLH_LEVEL_COUNT], stores[GLH_LEVEL_COUNT];
    double load_tlb_misses, store_tlb_misses, load_hitm, store_hitm;
};

/* What some part of the program cost, within the window. Thinning is allowed for in costs. */
struct glh_costs {
    double cost;            /* in the profile's unit */
    double share;           /* of the whole profile's cost */
    double margin;          /* of the share, at 95% confidence; 0 where the profile is exact */
    double variance;        /* of the cost: the sum of the squares of its samples' costs */
    uint64_t samples;       /* as stored */
    uint64_t reads, writes; /* samples, or exact accesses; one sample can be both */

    /* pebs, ibs: samples. sim: accesses. Others: 0. Hardware loads and stores do not add up. */
    uint64_t loads[GLH_LEVEL_COUNT], stores[GLH_LEVEL_COUNT];
    uint64_t load_tlb_misses, store_tlb_misses, hitm;
    struct glh_level_counts periods;     /* of those samples. Views use glh_weighted_levels */
    double level_costs[GLH_LEVEL_COUNT]; /* a partition of the cost */

    double load_events, load_cycles; /* the loads' periods, and latency times period */
    double mean_latency;             /* pebs, ibs, sim: cycles; 0 with no loads */
    double p95_latency;              /* pebs, ibs; not by phase or rank */

    uint64_t probes_in_cache, probes_in_dram; /* timer; both 0 means "not probed" */
    uint64_t faulted_samples;                 /* taken as a page fault ended */
    double faulted_cost;
};

static inline double glh_ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* A call stack, from its outermost call inwards. Equal stacks are one pointer; NULL is empty. */
struct glh_stack {
    const struct glh_location *call;
    const struct glh_stack *inner;
};

/* Appends the stack's struct glh_location pointers, innermost first, with a location for each
 * inlined function. `leaf`, if any, comes before them in the same way. */
void glh_stack_expand(const struct glh_location *leaf, const struct glh_stack *stack,
                      GPtrArray *locations);

/* What the code shows of an access to a pool or to shared memory. Each member may be NULL. */
struct glh_seen_access {
    const struct glh_type *type;
    const struct glh_field *field;
    const char *through;           /* the variable, such as "grid->cells" */
    const struct glh_type *layout; /* the type that its process took the whole block to have */
};

/* One instruction's accesses to one field of one object. These rows partition the cost. */
struct glh_access_row {
    const glh_object *object;
    const struct glh_seen_access *seen; /* or NULL */
    const struct glh_field *field;   /* one pointer for each field of a type; NULL if the offset is
                                      * unknown or in padding, or the type has no members */
    const struct glh_location *code; /* the instruction; `address` is in the binary's file */
    glh_binary *binary;              /* or NULL */
    const struct glh_location *line; /* the user's own line: `code`, where that was inlined, or the
                                      * call to a library such as memcpy */
    bool is_padding;
    uint8_t width; /* bytes, or 0 */
    struct glh_costs costs;
};

struct glh_object_cost {
    const glh_object *object;
    double cost;
};

enum glh_grouping {
    GLH_BY_TYPE,
    GLH_BY_FIELD,
    GLH_BY_LINE,
    GLH_BY_FUNCTION,
    GLH_BY_THREAD,
    GLH_BY_PHASE, /* in order of first use; empty if the program marked none */
    GLH_BY_RANK,  /* by number; the runs where there are no ranks; empty with fewer than two */
    GLH_GROUPING_COUNT
};

/* A row of a grouping. Each grouping partitions the cost, but for that by rank. */
struct glh_group {
    /* "struct particle", "particle.charge", "prog.c:12", "main", "worker", "solve", "rank 3".
     * In an object's `fields` it has no type: "charge". What is no type, field or phase stands in
     * parentheses, such as "(unknown type)", "(unknown offset)" and "(padding)". */
    const char *name;
    const struct glh_type *type;         /* by type and field; or NULL */
    const struct glh_field *field;       /* by field; or NULL */
    const struct glh_location *location; /* by line and function: that of its costliest row */
    uint64_t number;                     /* a thread's ID, or a rank */
    const struct glh_process *process;   /* by thread and rank; or NULL */
    uint64_t first_ns, last_ns;          /* by thread, phase and rank: of its samples */
    struct glh_costs costs;
    GPtrArray *access_rows; /* struct glh_access_row; empty by thread, phase and rank */
    GArray *object_costs;   /* struct glh_object_cost: its cost by object */
};

enum glh_object_kind {
    GLH_OBJECT_HEAP,
    GLH_OBJECT_MMAP,
    GLH_OBJECT_POOL, /* declared through glheap.h */
    GLH_OBJECT_GLOBAL,
    GLH_OBJECT_THREAD_LOCAL,
    GLH_OBJECT_STACK,
    /* The rest are no data of the program's: see glh_object_is_data. */
    GLH_OBJECT_ALLOCATOR,
    GLH_OBJECT_GLHEAP,
    GLH_OBJECT_UNKNOWN,    /* addresses in nothing that we know */
    GLH_OBJECT_NO_ADDRESS, /* an access whose address was not recovered */
    GLH_OBJECT_NO_ACCESS,
    GLH_OBJECT_KIND_COUNT
};

/* Exact, and of the whole run whatever the window. Processes are added; a peak is that of their
 * sum. */
struct glh_heap_counts {
    uint64_t allocations, bytes, frees;
    uint64_t live_blocks, live_bytes; /* at the end */
    uint64_t peak_bytes;              /* its own peak: a lower bound, and exact for one stack */
    uint64_t bytes_at_peak;           /* at the peak of the whole heap; 0 if it is not heap */
    uint64_t largest_block;
    uint64_t allocations_from[GLH_FROM_STACK + 1]; /* by enum glh_origin */
};

struct glh_allocation_stack {
    const struct glh_stack *stack;
    uint64_t allocations, bytes, live_blocks, live_bytes, bytes_at_peak;
    double cost; /* of the accesses to its blocks */
};

struct glh_leak_total {
    uint64_t bytes, blocks;
};

/* An object's cost over the ranks. All 0 unless the profile is grouped by rank. */
struct glh_imbalance {
    double least, mean, most;
    double ratio;                                /* most over mean; 1 is even */
    const struct glh_group *lightest, *heaviest; /* ranks */
};

enum glh_sharing_kind { GLH_SHARING_NOT_SEEN, GLH_SHARING_FALSE, GLH_SHARING_TRUE };

/* As JSON has it: "none", "false" or "true". */
const char *glh_sharing_name(enum glh_sharing_kind kind);

struct glh_contender {
    const struct glh_access_row *access_row; /* the object, field and source line */
    int64_t offset;                          /* in its block or variable, or -1 */
    uint32_t byte_in_line;
    bool writes;
    GPtrArray *threads; /* struct glh_group, of the grouping by thread */
};

/* Two pieces of code that threads ran on the same cache lines at the same time. The first side is
 * the object's own. The offsets are those of the first such pair of samples. */
struct glh_conflict {
    struct glh_contender sides[2];
    bool overlaps; /* the same bytes: true sharing */
    uint64_t samples;
};

enum glh_between { GLH_BETWEEN_THREADS = 1, GLH_BETWEEN_PROCESSES = 2 };

struct glh_sharing {
    enum glh_sharing_kind kind;
    unsigned checked;     /* enum glh_between: those for which it had enough samples */
    bool is_of_processes; /* most contended samples had their rival in another process */
    uint64_t samples;     /* contended ones */
    double cost;          /* theirs */
    uint64_t cache_lines;
    bool by_hitm;    /* the hardware said so */
    bool on_one_cpu; /* the threads mostly took turns on one CPU, where sharing costs little */
    bool hardly_overlapped; /* not seen, but its threads seldom ran at once, so could not show it */
    GArray *conflicts;      /* struct glh_conflict, most samples first; empty if not seen */
};

struct glh_object {
    uint32_t index;  /* in the profile's objects */
    const char *key; /* the same in every recording of one build, whatever its addresses */
    const char *name;
    const char *label; /* for where no site is shown: `name`, or "name@prog.c:12" among namesakes */
    bool is_named;     /* false when `name` only says where */
    struct glh_naming naming; /* of a heap object or mapping */
    bool is_pool;             /* as in struct glh_allocation */
    enum glh_object_kind kind;
    const struct glh_location *site;     /* allocated or declared there; or NULL */
    const struct glh_type *type;         /* of an element; or NULL */
    const struct glh_variable *variable; /* of a global, thread-local or local; or NULL */
    uint32_t mapped_by;                  /* processes, if they share it; else 0 */
    uint64_t size; /* to show: a variable's bytes, else the peak bytes; 0 if unknown */

    struct glh_costs costs;
    double
        allocator_cost; /* in malloc and free for it: a part of the allocator's row, not its own */
    uint64_t allocator_samples;
    struct glh_heap_counts heap;
    struct glh_leak_total leaks[GLH_LEAK_KIND_COUNT];
    struct glh_imbalance imbalance;
    struct glh_sharing sharing;

    GPtrArray *access_rows; /* struct glh_access_row */
    GPtrArray *fields;      /* struct glh_group; empty if the type is unknown or has no members */
    GPtrArray *types;       /* struct glh_group; empty unless it is a pool */
    GPtrArray *variables;   /* likewise, by what the accesses went through */
    GPtrArray *lines;       /* struct glh_group */
    GArray *stacks;         /* struct glh_allocation_stack, by cost and then by bytes */
    GPtrArray *samples;     /* struct glh_resolved_sample, by time */

    const struct glh_usage *usage; /* or NULL */
    const struct glh_numa *numa;   /* NULL unless the profile has one */
};

static inline bool glh_object_is_data(const glh_object *object)
{
    return object->kind < GLH_OBJECT_ALLOCATOR;
}

/* As JSON has it: "heap", "mmap", "global", "stack" or "other". */
const char *glh_object_kind_name(enum glh_object_kind kind);

struct glh_resolved_sample {
    const struct glh_access_row *access_row;
    const struct glh_stack *callers;
    const struct glh_group *thread;
    uint64_t time_ns;
    uint64_t address; /* in memory; 0 if unknown. After GLH_ADDRESS_CHASED, the next one accessed */
    uint64_t shared_address; /* the same in all processes that share the memory; or 0 */
    int64_t offset;          /* in its block or variable, or -1 */
    uint64_t block_bytes;    /* or the variable's; 0 if unknown */
    double cost;             /* that it stands for: an estimate, so use `paths` for sums */
    float events;            /* likewise */
    int32_t type_offset;     /* in its object's type, or -1 */
    uint32_t latency;
    uint32_t process;             /* an index in the profile's processes */
    uint16_t cpu;                 /* or GLH_NO_CPU */
    uint16_t cpu_node, page_node; /* as in struct glh_sample */
    uint8_t width;
    uint8_t level;     /* enum glh_level */
    uint8_t recovery;  /* enum glh_recovery */
    uint8_t access;    /* enum glh_access */
    uint8_t residency; /* enum glh_residency */
    bool hitm, tlb_miss;
};

/* The paths partition the cost, for flame graphs. A simulation's exact cost of an access row at a
 * level is spread over the stacks that it was sampled with, in whole cycles. */
struct glh_call_path {
    const struct glh_access_row *access_row;
    const struct glh_stack *callers;
    enum glh_level level;
    uint64_t samples;
    double cost;
};

/* A sampled page fault, on a machine with several NUMA nodes. */
struct glh_first_touch {
    const glh_object *object;
    const struct glh_location *line;
    uint32_t process, tid;
    uint16_t cpu_node; /* as in struct glh_sample */
    double faults;     /* that it stands for; 1 from the timer */
};

struct glh_holding {
    const glh_object *object;
    uint64_t live_bytes;
};

struct glh_snapshot {
    uint64_t time_ns;
    uint64_t live_bytes; /* the whole heap's */
    GArray *holdings;    /* struct glh_holding, of the larger objects, largest first */
};

struct glh_process {
    const char *path;           /* of its recording */
    const char *program, *host; /* or NULL */
    const char *identity;       /* one pointer for each build of a program; or NULL */
    uint64_t run_id, pid;
    int64_t rank;          /* or -1 */
    const char *job;       /* one pointer for each job; or NULL */
    uint64_t job_size;     /* or 0 */
    uint64_t start_ns;     /* since its run's */
    uint64_t run_start_ns; /* since 1970 */
    uint64_t wall_ns, user_ns, system_ns;
    uint32_t thinning; /* a sample stands for 2^thinning */
    bool ended, truncated, being_written;
    bool has_successor;      /* it called exec, and the new program is among the processes */
    int exit_status, signal; /* as the launcher saw them; else -1 and 0 */
    uint64_t samples, peak_bytes;
    uint64_t peak_ns;   /* since its own start */
    uint64_t own_bytes; /* the most that the library took; 0 if that was not measured */
    bool lists_shared_memory;
    bool has_threads; /* several that drew samples */
    double cost;
};

enum glh_hidden { GLH_HIDES_COSTS = 1, GLH_HIDES_HEAP = 2, GLH_HIDES_LEAKS = 4, GLH_HIDES_ALL = 7 };

/* A part of the run that the profile lacks, so that some of its totals are too low. */
struct glh_gap {
    const char *kind;                  /* that of its warning */
    unsigned hides;                    /* enum glh_hidden */
    const struct glh_process *process; /* or NULL */
    bool is_damage;                    /* of a file, which makes any command exit with an error */
    const char *text;                  /* a line with no full stop */
};

enum { GLH_FEW_SAMPLES = 100 }; /* fewer give shares that cannot be trusted */

struct glh_warning {
    const char *kind; /* for scripts: "few-samples", "truncated", ... */
    const char *text; /* whole sentences, with what to do */
    bool is_note;     /* worth knowing, but no reason to doubt the figures */
};

/* The part of a run to profile. Zeroed, it is the whole. */
struct glh_run_window {
    uint64_t from_ns;
    uint64_t to_ns;    /* 0 for the end */
    const char *phase; /* NULL for all */
    bool alone;        /* only the files given: the rest of their runs and jobs is not missed */
    /* Twice as quick, for views of objects alone. It leaves out sharing, usage, findings, paths,
     * the costs by thread, phase and rank, and all but the hardware's samples. */
    bool totals_only;
};

typedef struct glh_profile {
    enum glh_source source;
    const char *unit;    /* "seconds", "cycles", "faults" or "modelled cycles" */
    const char *measure; /* what a share is a part of: "user CPU time", ... */
    const char *why_not; /* why no better source was used; or NULL */
    bool is_exact;       /* the costs are counted, not sampled */
    struct glh_run_window window;

    const char *program, *command;       /* of the first process; or NULL */
    const char *machine;                 /* "x86_64" */
    uint64_t page_bytes, line_bytes;     /* that machine's; powers of two */
    GArray *processes;                   /* struct glh_process, in the order given */
    uint64_t started_ns;                 /* since 1970; or 0 */
    uint64_t wall_ns;                    /* to the end of the last process */
    uint64_t user_ns, system_ns;         /* of all processes, whatever the window */
    uint64_t run_user_ns, run_system_ns; /* the same with idle processes, from the launcher; or 0 */
    uint64_t own_bytes;                  /* the most in any process; or 0 */
    bool was_paused;                     /* so that the costs are of less than the whole run */
    uint64_t page_faults;                /* likewise */
    double kernel_share;                 /* of the CPU time */
    uint64_t rate;                       /* samples a CPU second, as asked for; or 0 */
    double rate_reached;                 /* or 0 */

    /* struct glh_metadata. The last three are added over the processes, and have their keys'
     * prefixes removed. */
    GArray *metadata;         /* the first process's own */
    GArray *counters;         /* one with `text` was not counted, for that reason */
    GArray *losses, *misuses; /* only those above 0; the warnings tell of them too */

    GArray *warnings; /* struct glh_warning, the gravest first */
    GArray *gaps;     /* struct glh_gap; each is a warning too */

    struct glh_costs total;
    uint64_t recoveries[GLH_RECOVERY_COUNT]; /* samples */
    struct glh_heap_counts heap;             /* without mappings and pools */
    uint64_t peak_ns;                        /* of the heap */
    GArray *snapshots;                       /* struct glh_snapshot, by time, within the window */
    bool leaks_scanned;
    struct glh_leak_total leaks[GLH_LEAK_KIND_COUNT];

    GPtrArray *objects;                    /* glh_object: sampled or not */
    GPtrArray *access_rows;                /* struct glh_access_row */
    GPtrArray *groups[GLH_GROUPING_COUNT]; /* struct glh_group */
    GPtrArray *paths;                      /* struct glh_call_path */
    GArray *samples; /* struct glh_resolved_sample, by time; an even choice of about a million */

    GArray *first_touches; /* struct glh_first_touch, whatever the window */

    const struct glh_numa *numa;         /* NULL on one node */
    const struct glh_findings *findings; /* or NULL */
    struct glh_simulation *simulation;   /* or NULL */
    struct glh_leak_scan *leak_scan;     /* or NULL */
    glh_symbolizer *symbolizer;

    GArray *owned; /* see glh_profile_keep */
    GStringChunk *text;
} glh_profile;

/* Merges recordings by site. A file that cannot be read is one of its gaps, unless none can.
 * Fails if they are of different programs or units, or if nothing lies in the window. `progress`
 * may be NULL. */
glh_profile *glh_profile_load(const GPtrArray *paths, const struct glh_run_window *window,
                              void (*progress)(size_t done, size_t count), GError **error);

/* The same for one that is in memory, which is not kept. */
glh_profile *glh_profile_of(const glh_recording *recording, const struct glh_run_window *window,
                            GError **error);

void glh_profile_free(glh_profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_profile, glh_profile_free)

static inline bool glh_is_windowed(const glh_profile *profile)
{
    return profile->window.from_ns || profile->window.to_ns || profile->window.phase;
}

/* The first gap that hides any of these (enum glh_hidden), or NULL. */
const struct glh_gap *glh_profile_gap(const glh_profile *profile, unsigned hides);

bool glh_profile_is_damaged(const glh_profile *profile);

/* For analyses: has `thing` freed with the profile, and returns it. */
void *glh_profile_keep(glh_profile *profile, void *thing, GDestroyNotify destroy);
#define GLH_PROFILE_NEW(profile, type) ((type *)glh_profile_keep(profile, g_new0(type, 1), g_free))

/* For analyses: new arrays and text, which are freed with the profile. */
GArray *glh_profile_array(glh_profile *profile, size_t element_bytes);
GPtrArray *glh_profile_pointers(glh_profile *profile);
const char *glh_profile_text(glh_profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For analyses: adds a warning, unless the profile has one with the same text. */
void glh_profile_warn(glh_profile *profile, const char *kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
