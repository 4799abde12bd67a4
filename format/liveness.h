/* Whether a recording is still being written. The writer holds a lock on it, but locks can fail, or
 * reach no further than a node, so the first slot also says who the writer is. Needs no libc. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { GLH_WRITER_OFFSET = 1024 };

struct glh_writer_identity {
    uint64_t inode;       /* a copy of the file has another, and no writer */
    uint64_t start_ticks; /* of the process, since its PID may be given out again; or 0 */
    uint32_t pid;         /* 0 once it has replaced its image */
    uint32_t has_lock;
    char host[72];
};

/* Takes the lock, which lasts as long as the file is open or mapped, and describes the caller. */
void glh_become_writer(long file, struct glh_writer_identity *identity);

/* Whether a file whose lock is free may have a writer all the same. That of another host cannot be
 * asked, so it counts as one until it has ended its recording. */
bool glh_has_unlocked_writer(long file);
