#include "sim/tool/window.h"

#include "format/metadata.h"

static const char *wanted_phase;
static bool is_in_phase;
static uint64_t seen, first, end = UINT64_MAX;

void glh_window_start(struct glh_window_options options)
{
    wanted_phase = options.phase;
    is_in_phase = !wanted_phase;
    if (options.skip)
        first = (uint64_t)VG_(strtoll10)(options.skip, NULL);
    if (options.limit)
        end = first + (uint64_t)VG_(strtoll10)(options.limit, NULL);
}

void glh_window_enter_phase(const char *name)
{
    is_in_phase = !wanted_phase || (name && VG_(strcmp)(name, wanted_phase) == 0);
}

bool glh_window_is_open(void)
{
    return is_in_phase && seen >= first && seen < end;
}

void glh_window_count(uint64_t accesses)
{
    seen += is_in_phase ? accesses : 0;
}

bool glh_window_close(void)
{
    if (seen < end || !glh_run_writer())
        return false;
    glh_run_writer()->header->flags |= GLH_ENDED;
    glh_write_metadata(glh_run_writer(), GLH_META_NOTE_PREFIX "limit",
                       "The program was ended at --limit, so this is only a part of its run.", 0);
    return true;
}
