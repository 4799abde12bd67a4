#include "preload/core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/populate.h"
#include "base/text.h"
#include "format/liveness.h"
#include "preload/core/environment.h"
#include "preload/core/state.h"

enum { LEAST_BYTES = 256 * 1024, MOST_NAMESAKES = 10000 };

static const char suffix[] = ".glh";
static char path_buffer[PATH_MAX], draft_buffer[PATH_MAX], folder_buffer[PATH_MAX];

struct name {
    struct glh_text path;
    size_t stem; /* the length without the suffix */
    bool has_pid, has_rank;
};

static void expand(struct name *name, const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        int key = at[0] == '%' ? at[1] : 0;
        if (key == 'p')
            glh_text_add_number(&name->path, (uint64_t)glh_process.pid);
        else if (key == 'r')
            glh_text_add_number(&name->path, (uint64_t)GLH_MAX(glh_environment.job.rank, 0));
        else if (key == 'h')
            glh_text_add(&name->path, glh_environment.host);
        else
            glh_text_add_part(&name->path, at, 1);
        name->has_pid |= key == 'p';
        name->has_rank |= key == 'r';
        at += key == 'p' || key == 'r' || key == 'h' || key == '%';
    }
}

static void cut_to_stem(struct name *name)
{
    name->path.length = name->stem;
    name->path.chars[name->stem] = '\0';
}

static void extend_stem(struct name *name, const char *word, uint64_t number)
{
    cut_to_stem(name);
    glh_text_add(&name->path, word);
    glh_text_add_number(&name->path, number);
    name->stem = name->path.length;
    glh_text_add(&name->path, suffix);
}

static struct name first_name(void)
{
    struct name name = {GLH_TEXT(path_buffer)};
    const char *pattern = glh_process.settings.output;
    if (!pattern || *pattern != '/') {
        glh_text_add(&name.path, glh_environment.folder);
        glh_text_add(&name.path, "/");
    }
    if (!pattern) {
        glh_text_add(&name.path, "glheap.");
        glh_text_add_part(&name.path, glh_environment.name, 128);
    }
    expand(&name, pattern ? pattern : ".%p.glh");
    name.stem = name.path.length;
    if (name.stem > strlen(suffix) && strcmp(path_buffer + name.stem - strlen(suffix), suffix) == 0)
        name.stem -= strlen(suffix);

    /* Ranks need not run at once, so a lock alone would not keep them from replacing each other. */
    if (glh_environment.job.rank > 0 && !name.has_pid && !name.has_rank)
        extend_stem(&name, ".rank", (uint64_t)glh_environment.job.rank);
    return name;
}

static void add_numbers(struct glh_text *path, uint64_t second, const char *ending)
{
    glh_text_add(path, ".");
    glh_text_add_number(path, (uint64_t)glh_process.pid);
    glh_text_add(path, ".");
    glh_text_add_number(path, second);
    glh_text_add(path, ending);
}

static long inspect(const char *path, struct stat *status)
{
    return GLH_SYSCALL(__NR_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

static long move_draft(unsigned flags)
{
    return GLH_SYSCALL(__NR_renameat2, AT_FDCWD, draft_buffer, AT_FDCWD, path_buffer, flags);
}

static long move_draft_if_free(void)
{
    long result = move_draft(RENAME_NOREPLACE);
    if (result != -EINVAL)
        return result;
    struct stat status; /* NFS has no such flag */
    return inspect(path_buffer, &status) == -ENOENT ? move_draft(0) : -EEXIST;
}

/* Replaces a link itself, never its target, and no file of this run or of a living writer. */
static long replace_old_file(struct glh_header *own, bool may_replace)
{
    long old = GLH_SYSCALL(__NR_openat, AT_FDCWD, path_buffer,
                           O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (old < 0)
        return old == -ELOOP && move_draft(0) == 0 ? 0 : -EEXIST;
    struct glh_header header = {0};
    struct stat status = {0};
    GLH_SYSCALL(__NR_read, old, &header, sizeof header);
    if (header.run_id == own->run_id)
        own->flags |= GLH_DESCENDANT;
    /* Holding its lock keeps out other newcomers; one that came first has left it with no name. */
    bool replaced = may_replace && header.run_id != own->run_id &&
                    GLH_SYSCALL(__NR_flock, old, LOCK_EX | LOCK_NB) != -EWOULDBLOCK &&
                    !glh_has_unlocked_writer(old) &&
                    GLH_SYSCALL(__NR_newfstatat, old, "", &status, AT_EMPTY_PATH) == 0 &&
                    status.st_nlink > 0 && move_draft(0) == 0;
    GLH_SYSCALL(__NR_close, old);
    return replaced ? 0 : -EEXIST;
}

static bool is_other_tasks(void)
{
    long old = GLH_SYSCALL(__NR_openat, AT_FDCWD, path_buffer,
                           O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (old < 0)
        return false;
    bool is_other = glh_job_is_other_task(&glh_environment.job, old);
    GLH_SYSCALL(__NR_close, old);
    return is_other;
}

static long give_name(struct name *name, struct glh_header *header)
{
    const struct glh_environment *own = &glh_environment;
    bool is_rank = own->job.rank != GLH_NO_RANK && !own->lazy_output;
    long result = -EEXIST;
    if (!own->descendant || name->has_pid || (name->has_rank && is_rank)) {
        result = move_draft_if_free();
        if (result == -EEXIST && *own->job.array_task && is_other_tasks()) {
            extend_stem(name, ".task", own->job.task);
            result = move_draft_if_free();
        }
        /* A file with our PID in its name is an earlier image's, or another host's. */
        if (result == -EEXIST)
            result = replace_old_file(header, !name->has_pid);
    }
    for (unsigned number = 0; result == -EEXIST && number < MOST_NAMESAKES; number++) {
        cut_to_stem(name);
        add_numbers(&name->path, number, suffix);
        result = name->path.cut ? -ENAMETOOLONG : move_draft_if_free();
    }
    return result;
}

static long fill_and_map(long file, struct glh_writer *writer)
{
    uint64_t slots = GLH_MIN(writer->slots, glh_limit(RLIMIT_FSIZE) / GLH_SLOT_BYTES);
    uint64_t bytes = slots * GLH_SLOT_BYTES, used = writer->header->used_bytes;
    if (bytes < GLH_MAX(used, LEAST_BYTES))
        return -EFBIG;

    /* The mapping keeps the lock, which tells others that the writer lives. */
    glh_become_writer(file, (void *)((char *)writer->header + GLH_WRITER_OFFSET));
    long result = GLH_SYSCALL(__NR_write, file, writer->header, used);
    if (result != (long)used)
        return result < 0 ? result : -ENOSPC;
    result = GLH_SYSCALL(__NR_ftruncate, file, bytes);
    if (result == 0)
        result = GLH_SYSCALL(__NR_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (glh_syscall_failed(result))
        return result;
    /* Not MAP_FIXED: where a file system refuses the mapping, that would leave a hole. */
    long mapped = result;
    GLH_SYSCALL(__NR_madvise, mapped, bytes, MADV_RANDOM); /* no reading ahead into the holes */
    result = glh_populate((void *)mapped, used);
    if (result == 0)
        result = GLH_SYSCALL(__NR_mremap, mapped, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                             writer->header);
    if (glh_syscall_failed(result)) {
        GLH_SYSCALL(__NR_munmap, mapped, bytes);
        return result;
    }
    writer->slots = (uint32_t)slots;
    writer->file_backed = true;
    return 0;
}

long glh_file_create(struct glh_writer *writer)
{
    struct name name = first_name();
    struct stat status = {0};
    if (inspect(path_buffer, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return S_ISDIR(status.st_mode) ? -EISDIR : -ENODEV;

    /* Written under another name, so that whatever has the final one is a whole recording. */
    struct glh_text draft = GLH_TEXT(draft_buffer);
    glh_text_add_part(&draft, path_buffer, (size_t)(strrchr(path_buffer, '/') - path_buffer));
    glh_text_add(&draft, "/.glheap");
    add_numbers(&draft, glh_mix(glh_ticks()) >> 32, ".new");
    if (name.path.cut || draft.cut)
        return -ENAMETOOLONG;
    long file = GLH_SYSCALL(__NR_openat, AT_FDCWD, draft_buffer,
                            O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return file;
    long result = fill_and_map(file, writer);
    GLH_SYSCALL(__NR_close, file);
    if (result == 0)
        result = give_name(&name, writer->header);
    if (result != 0)
        GLH_SYSCALL(__NR_unlinkat, AT_FDCWD, draft_buffer, 0);
    return result;
}

void glh_file_start(void)
{
    first_name();
    struct glh_text folder = GLH_TEXT(folder_buffer);
    glh_text_add_part(&folder, path_buffer, (size_t)(strrchr(path_buffer, '/') - path_buffer) + 1);
}

long glh_file_check_folder(void)
{
    return glh_limit(RLIMIT_FSIZE) < LEAST_BYTES
               ? -EFBIG
               : GLH_SYSCALL(__NR_faccessat, AT_FDCWD, folder_buffer, W_OK);
}

const char *glh_file_path(void)
{
    return path_buffer;
}

void glh_file_remove(void)
{
    GLH_SYSCALL(__NR_unlinkat, AT_FDCWD, path_buffer, 0);
}

void glh_file_trim(struct glh_writer *writer)
{
    enum { SPARE_SLOTS = 16 };
    const struct glh_writer_identity *own = (void *)((char *)writer->header + GLH_WRITER_OFFSET);
    /* Lasting records may fill only three quarters of a file. */
    uint64_t slots = writer->header->used_bytes / GLH_SLOT_BYTES * 4 / 3 + SPARE_SLOTS;
    long file = slots < writer->slots ? GLH_SYSCALL(__NR_openat, AT_FDCWD, path_buffer,
                                                    O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                                      : -1;
    if (file < 0)
        return;
    struct stat status = {0};
    GLH_SYSCALL(__NR_newfstatat, file, "", &status, AT_EMPTY_PATH);
    if (status.st_ino == own->inode && (uint64_t)status.st_size > slots * GLH_SLOT_BYTES) {
        GLH_STORE(writer->slots, (uint32_t)slots);
        GLH_SYSCALL(__NR_ftruncate, file, slots * GLH_SLOT_BYTES);
    }
    GLH_SYSCALL(__NR_close, file);
}
