#include "base/loaded_object.h"

#include <errno.h>
#include <link.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>

#include "arch_syscall.h"
#include "base/page.h"

#pragma weak _dl_find_object

enum { PAUSE_NS = 100000, MOST_PAUSES = 20000 };

static const struct link_map *last_at_start;
static atomic_int readers, unloaders;
static __thread int own_unloads __attribute__((tls_model("initial-exec")));

void glh_objects_start(void)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        last_at_start = map;
}

void glh_objects_after_fork(void)
{
    readers = 0;
    unloaders = own_unloads;
}

/* A reader may have been stopped, so the wait has an end. */
void glh_objects_before_unload(void)
{
    const struct timespec pause = {.tv_nsec = PAUSE_NS};
    own_unloads++;
    unloaders++;
    for (int waited = 0; readers > 0; waited++) {
        if (waited == MOST_PAUSES)
            readers = 0;
        GLH_SYSCALL(__NR_clock_nanosleep, CLOCK_MONOTONIC, 0, &pause, 0);
    }
}

void glh_objects_after_unload(void)
{
    unloaders--;
    own_unloads--;
}

void glh_objects_release(void)
{
    for (int count = readers; count && !atomic_compare_exchange_weak(&readers, &count, count - 1);)
        continue;
}

bool glh_objects_hold(void)
{
    readers++;
    if (!unloaders)
        return true;
    glh_objects_release();
    return false;
}

/* A module's first segment starts at its bias with its ELF header, unless it was prelinked. */
static const ElfW(Phdr) * segments_of(const struct link_map *map, size_t *count)
{
    if (!map->l_prev) {
        *count = getauxval(AT_PHNUM);
        return (const void *)getauxval(AT_PHDR);
    }
    const ElfW(Ehdr) *header = (const void *)map->l_addr;
    int unused; /* This compares the first word, and wakes nobody. */
    if (GLH_SYSCALL(__NR_futex, header, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &unused, 0) != -EAGAIN ||
        memcmp(header, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > glh_page_bytes())
        return NULL;
    *count = header->e_phnum;
    return (const void *)(map->l_addr + header->e_phoff);
}

static bool describe(struct link_map *map, uintptr_t address, struct dl_find_object *found)
{
    size_t count = 0;
    const ElfW(Phdr) *segments = segments_of(map, &count);
    uintptr_t start = UINTPTR_MAX, end = 0, unwind_table = 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t at = map->l_addr + segments[i].p_vaddr;
        if (segments[i].p_type == PT_LOAD) {
            start = end ? start : glh_page_down(at);
            end = at + segments[i].p_memsz;
        } else if (segments[i].p_type == PT_GNU_EH_FRAME) {
            unwind_table = at;
        }
    }
    *found = (struct dl_find_object){.dlfo_map_start = (void *)start,
                                     .dlfo_map_end = (void *)end,
                                     .dlfo_link_map = map,
                                     .dlfo_eh_frame = (void *)unwind_table};
    return address >= start && address < end;
}

static bool search_list(uintptr_t address, const struct link_map *last,
                        struct dl_find_object *found)
{
    struct link_map *nearest = NULL;
    for (struct link_map *map = _r_debug.r_map; map; map = map == last ? NULL : map->l_next)
        if (map->l_addr <= address && (!nearest || map->l_addr > nearest->l_addr))
            nearest = map;
    return nearest && describe(nearest, address, found);
}

/* The loader only appends to its list, except in dlclose, which waits for those who read it. */
bool glh_find_object(uintptr_t address, struct dl_find_object *found)
{
    if (_dl_find_object)
        return _dl_find_object((void *)address, found) == 0;
    if (search_list(address, last_at_start, found))
        return true;
    readers++;
    bool is_found = unloaders == own_unloads && _r_debug.r_state != RT_DELETE &&
                    search_list(address, NULL, found);
    glh_objects_release();
    return is_found;
}
