#include "sim/tool/messages.h"

#include "arch_guest.h"
#include "format/metadata.h"
#include "sim/tool/calls.h"
#include "sim/tool/modules.h"

#define QUIET_NS 2000000000ULL
#define PROGRESS_NS 250000000ULL

enum { NAME_BYTES = 100, MESSAGE_BYTES = 500 };

static bool is_progress_shown;

void glh_say_undecodable(uint64_t address)
{
    static bool has_said;
    if (has_said)
        return;
    has_said = true;
    const struct glh_guest_module *module = glh_module_at(address);
    char name[NAME_BYTES], message[MESSAGE_BYTES];
    VG_(snprintf)(name, sizeof name, "%s", module ? VG_(strrchr)(module->path, '/') + 1 : "code");
    for (char *at = name; *at; at++)
        *at = *at >= ' ' && *at <= '~' ? *at : '?';
    VG_(snprintf)
    (message, sizeof message,
     "%s has an instruction at %#lx that Valgrind lacks, " GLH_UNDECODABLE_ADVICE, name,
     address - (module ? module->record.bias : 0));
    glh_progress_erase();
    VG_(printf)("glheap: %s\n", message);
    if (glh_run_writer())
        glh_write_metadata(glh_run_writer(), GLH_META_NOTE_PREFIX "undecodable", message, 0);
}

void glh_progress_show(void)
{
    static uint64_t next_ns;
    uint64_t now = glh_monotonic_ns();
    if (!glh_run_writer() || now < next_ns || now - glh_run.origin_ns < QUIET_NS)
        return;
    next_ns = now + PROGRESS_NS;
    is_progress_shown = true;
    bool by_instruction = glh_run_follows_code();
    uint64_t count = by_instruction ? glh_calls_executed() : glh_run.simulator.sampled_events;
    VG_(printf)
    ("\rglheap: %'lu million %s in %lu s; Ctrl-C keeps them\033[K", count / 1000000,
     by_instruction ? "instructions" : "accesses", (now - glh_run.origin_ns) / 1000000000);
}

void glh_progress_erase(void)
{
    if (is_progress_shown)
        VG_(printf)("\r\033[K");
    is_progress_shown = false;
}
