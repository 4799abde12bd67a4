/* Finds the module that holds an address, with no lock. Safe in a signal handler. */
#pragma once
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

#ifndef DLFO_EH_SEGMENT_TYPE
/* As glibc has it from 2.35 on, where a binary that was built for an older one may well run. */
struct dl_find_object {
    unsigned long long dlfo_flags;
    void *dlfo_map_start, *dlfo_map_end;
    struct link_map *dlfo_link_map;
    void *dlfo_eh_frame;
    unsigned long long reserved[7];
};
int _dl_find_object(void *address, struct dl_find_object *found);
#endif

/* With glibc before 2.35, a thread finds only the modules of start-up while another is in dlclose.
 */
bool glh_find_object(uintptr_t address, struct dl_find_object *found);

/* Called while the process has only the modules that it started with. */
void glh_objects_start(void);
void glh_objects_after_fork(void);

/* These go round each dlclose. */
void glh_objects_before_unload(void);
void glh_objects_after_unload(void);

/* These go round the reading of modules that the thread is not running in, and make dlclose wait.
 * False, with nothing to release, if one is under way. */
bool glh_objects_hold(void);
void glh_objects_release(void);
