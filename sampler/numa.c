#include "sampler/numa.h"

#include <errno.h>

#include "arch_syscall.h"
#include "base/number.h"
#include "base/page.h"
#include "base/small_file.h"
#include "base/text.h"
#include "sampler/memory.h"

enum { MOST_CPUS = 8192, MOST_NODES = 1024 };

static bool has_several_nodes;
static uint16_t cpu_nodes[MOST_CPUS]; /* 1 + the node; 0 if it is not known */

/* Takes the next range of a list such as "0-3,8,10-11". */
static bool next_range(const char **list, uint64_t *first, uint64_t *last)
{
    if (!glh_scan_digits(list, 10, first))
        return false;
    *last = *first;
    if (**list == '-' && (++*list, !glh_scan_digits(list, 10, last)))
        return false;
    *list += **list == ',';
    return true;
}

/* A file of the node's folder; for a negative node, of the folder above. */
static bool read_list(const char *sysfs, int node, const char *name, char *list, size_t capacity)
{
    char path[1024];
    struct glh_text text = GLH_TEXT(path);
    glh_text_add(&text, sysfs);
    glh_text_add(&text, node < 0 ? "/devices/system/node" : "/devices/system/node/node");
    if (node >= 0)
        glh_text_add_number(&text, node);
    glh_text_add(&text, name);
    return glh_read_small_file(path, list, capacity) > 0;
}

static void read_cpus(const char *sysfs, int node)
{
    char cpus[2048];
    if (!read_list(sysfs, node, "/cpulist", cpus, sizeof cpus))
        return;
    uint64_t cpu, last;
    for (const char *at = cpus; next_range(&at, &cpu, &last);) {
        for (; cpu <= last && cpu < MOST_CPUS; cpu++)
            cpu_nodes[cpu] = (uint16_t)(node + 1);
    }
}

bool glh_numa_start(const char *sysfs)
{
    char nodes[256];
    uint64_t node, last;
    const char *at = nodes;
    has_several_nodes = read_list(sysfs, -1, "/online", nodes, sizeof nodes) &&
                        next_range(&at, &node, &last) && (last > node || *at);
    for (at = nodes; has_several_nodes && next_range(&at, &node, &last);) {
        for (; node <= last && node < MOST_NODES; node++)
            read_cpus(sysfs, (int)node);
    }
    return has_several_nodes;
}

/* move_pages with no target only reports. get_mempolicy would fault the page in. */
const char *glh_numa_locate(struct glh_raw_sample *sample)
{
    static const char *refusal;
    if (!has_several_nodes)
        return NULL;
    sample->cpu_node = sample->cpu < MOST_CPUS ? cpu_nodes[sample->cpu] : 0;
    if (refusal)
        return refusal;
    if (!glh_may_make_risky_calls())
        return "Remote memory was not looked for, since a seccomp filter might kill the program "
               "for "
               "move_pages. Unless the program installs the filter itself, `glheap record` finds "
               "out whether it does.";
    if (sample->recovery < GLH_ADDRESS_EXACT || sample->recovery > GLH_ADDRESS_CHASED)
        return NULL;
    uintptr_t page = glh_page_down(sample->address);
    int node = -1; /* or an error, as for a page that was never written */
    long result = GLH_SYSCALL(__NR_move_pages, 0, 1, &page, NULL, &node, 0);
    if (result == -EPERM || result == -ENOSYS || result == -EACCES)
        refusal = "This machine has several NUMA nodes, but move_pages is forbidden, as in Docker, "
                  "so remote memory was not looked for. Allow that call in the seccomp profile.";
    sample->page_node = result == 0 && node >= 0 ? (uint16_t)(node + 1) : 0;
    return refusal;
}
