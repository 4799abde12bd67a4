#include "preload/core/ledger.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "base/number.h"
#include "base/text.h"
#include "format/ledger.h"
#include "preload/core/environment.h"
#include "preload/core/memory.h"
#include "preload/core/state.h"

static struct glh_ledger *ledger;

/* The launcher may be gone, and its PID another's, so the name is checked before it is opened. */
static long open_launchers(void)
{
    static const char prefix[] = "/memfd:" GLH_LEDGER_NAME;
    const struct glh_environment *own = &glh_environment;
    char chars[64], target[64] = {0};
    struct glh_text path = GLH_TEXT(chars);
    glh_text_add(&path, "/proc/");
    glh_text_add_number(&path, own->launcher);
    glh_text_add(&path, "/fd/");
    glh_text_add_number(&path, own->ledger_descriptor);
    const char *id = target + strlen(prefix);
    uint64_t run_id = 0;
    if (!own->ledger_descriptor ||
        GLH_SYSCALL(__NR_readlinkat, AT_FDCWD, chars, target, sizeof target - 1) < 0 ||
        strncmp(target, prefix, strlen(prefix)) != 0 || !glh_scan_digits(&id, 16, &run_id) ||
        run_id != own->run_id)
        return -1;
    return GLH_SYSCALL(__NR_openat, AT_FDCWD, chars, O_RDWR | O_CLOEXEC);
}

bool glh_ledger_start(void)
{
    ledger = glh_map(glh_page_bytes());
    if (!ledger)
        return false;
    long file = open_launchers();
    long start =
        GLH_SYSCALL(__NR_mmap, ledger, glh_page_bytes(), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_FIXED | (file < 0 ? MAP_ANONYMOUS : 0), GLH_MAX(file, -1), 0);
    if (file >= 0)
        GLH_SYSCALL(__NR_close, file);
    return !glh_syscall_failed(start);
}

bool glh_ledger_add_file(struct glh_writer *writer)
{
    const struct glh_settings *settings = &glh_process.settings;
    uint64_t files = GLH_ADD(ledger->files, 1);
    if (!glh_environment.lazy_output)
        return true;
    writer->run =
        (struct glh_run_budget){&ledger->bytes, settings->max_total,
                                GLH_MAX(writer->header->used_bytes, GLH_LEAST_CHILD_BYTES)};
    if (GLH_ADD(ledger->bytes, writer->run.paid) <= settings->max_total &&
        files <= settings->max_files)
        return true;
    glh_ledger_remove_file(writer);
    return false;
}

void glh_ledger_remove_file(struct glh_writer *writer)
{
    GLH_ADD(ledger->files, -1);
    GLH_ADD(ledger->bytes, -GLH_SWAP(writer->run.paid, 0));
    writer->run.used = NULL;
}

uint64_t glh_ledger_price(void)
{
    return glh_price_of_a_file(GLH_LOAD(ledger->files), GLH_LOAD(ledger->bytes),
                               &glh_process.settings);
}

void glh_ledger_turn_away(void)
{
    GLH_ADD(ledger->turned_away, 1);
}

uint64_t glh_ledger_collect(void)
{
    return GLH_LOAD(ledger->turned_away) ? (uint64_t)GLH_SWAP(ledger->turned_away, 0) : 0;
}
