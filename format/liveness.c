#include "format/liveness.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>

#include "base/number.h"
#include "base/small_file.h"
#include "base/text.h"
#include "format/recording.h"

/* 0 if it cannot be read, and UINT64_MAX for a zombie. */
static uint64_t start_ticks_of(uint32_t pid)
{
    enum { START_FIELD = 20 }; /* after the name */
    char buffer[32], status[512];
    struct glh_text path = GLH_TEXT(buffer);
    glh_text_add(&path, "/proc/");
    glh_text_add_number(&path, pid);
    glh_text_add(&path, "/stat");
    long length = glh_read_small_file(buffer, status, sizeof status);
    const char *at = status + (length > 0 ? length : 0);
    while (at > status && *at != ')')
        at--;
    if (*at && at[1] && at[2] == 'Z')
        return UINT64_MAX;
    for (int blanks = 0; *at && blanks < START_FIELD; at++)
        blanks += *at == ' ';
    uint64_t ticks;
    return glh_scan_digits(&at, 10, &ticks) ? ticks : 0;
}

static uint64_t inode_of(long file)
{
    struct stat status;
    status.st_ino = 0;
    GLH_SYSCALL(__NR_newfstatat, file, "", &status, AT_EMPTY_PATH);
    return status.st_ino;
}

void glh_become_writer(long file, struct glh_writer_identity *identity)
{
    struct utsname system;
    system.nodename[0] = '\0';
    GLH_SYSCALL(__NR_uname, &system);
    struct glh_text host = GLH_TEXT(identity->host);
    glh_text_add(&host, system.nodename);
    identity->inode = inode_of(file);
    identity->pid = (uint32_t)GLH_SYSCALL(__NR_getpid);
    identity->start_ticks = start_ticks_of(identity->pid);
    identity->has_lock = GLH_SYSCALL(__NR_flock, file, LOCK_EX | LOCK_NB) == 0;
}

static bool is_this_host(const char *host)
{
    struct utsname system;
    system.nodename[0] = '\0';
    GLH_SYSCALL(__NR_uname, &system);
    size_t same = 0;
    while (system.nodename[same] && system.nodename[same] == host[same])
        same++;
    return system.nodename[same] == host[same];
}

static bool is_shared_between_hosts(long file)
{
    /* Lustre, GPFS, BeeGFS, PanFS, Ceph, NFS, SMB (two kinds), 9P and FUSE. */
    static const uint32_t kinds[] = {0x0bd00bd0, 0x47504653, 0x19830326, 0xaad7aaea, 0x00c36400,
                                     0x6969,     0xff534d42, 0xfe534d42, 0x01021997, 0x65735546};
    struct statfs system;
    system.f_type = 0;
    GLH_SYSCALL(__NR_fstatfs, file, &system);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

bool glh_has_unlocked_writer(long file)
{
    struct glh_header header = {0};
    struct glh_writer_identity writer = {0};
    GLH_SYSCALL(__NR_pread64, file, &header, sizeof header, 0);
    GLH_SYSCALL(__NR_pread64, file, &writer, sizeof writer, GLH_WRITER_OFFSET);
    if (header.flags & (GLH_ENDED | GLH_PACKED) || header.header_bytes != GLH_SLOT_BYTES ||
        (int32_t)writer.pid <= 0 || writer.inode != inode_of(file))
        return false;
    if (!is_this_host(writer.host))
        return !writer.has_lock || is_shared_between_hosts(file);
    uint64_t ticks = start_ticks_of(writer.pid);
    return ticks ? ticks == writer.start_ticks : GLH_SYSCALL(__NR_kill, writer.pid, 0) != -ESRCH;
}
