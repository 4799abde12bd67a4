/* What the leak scan adds to a recording. Numbers are stored, so they never change. */
#pragma once

enum glh_leak_kind {
    GLH_LEAK_LOST,      /* no pointer to it is left; or it stands for a ring of such blocks */
    GLH_LEAK_INDIRECT,  /* only lost blocks lead to it */
    GLH_LEAK_POSSIBLE,  /* only pointers into the middle of a block lead to it */
    GLH_LEAK_REACHABLE, /* pointers to the starts of blocks lead to it */
    GLH_LEAK_KIND_COUNT
};

/* The heap blocks that were live at exit. For those indirectly lost, `holder` is the owner of the
 * lost block that leads to them; otherwise it is 0. */
#define GLH_TABLE_LEAKS "leaks"
#define GLH_LEAKS_COLUMNS "owner kind holder bytes blocks"
enum { GLH_LEAKS_KEYS = 3 };

/* A number, updated while the process runs. Absent unless a scan was asked for. */
#define GLH_META_SCAN_STATE "leaks.state"
enum glh_scan_state {
    GLH_SCAN_NOT_ASKED,
    GLH_SCAN_DUE, /* still so after a crash or a kill */
    GLH_SCAN_DONE,
    GLH_SCAN_EXEC,
    GLH_SCAN_EXEC_IN_CHILD, /* the next image may have left no file */
    GLH_SCAN_CONFINED,
    GLH_SCAN_OWN_MALLOC,
    GLH_SCAN_SIMULATED,
    GLH_SCAN_NO_PROC,
    GLH_SCAN_NO_MEMORY,
    GLH_SCAN_NO_ROOM, /* it was made, but some rows did not fit */
    GLH_SCAN_STATE_COUNT
};

#define GLH_META_LOOSE_THREADS "leaks.loose_threads"  /* those that could not be held still */
#define GLH_META_SUPPRESSION_PREFIX "leaks.suppress." /* a pattern as text, from the launcher */
