/* Plugins that look past our hooks for their libc: with RTLD_DEEPBIND, or in another namespace. */
#include <gnu/libc-version.h>
#include <link.h>
#include <string.h>

#include "base/loaded_object.h"
#include "format/metadata.h"
#include "preload/core/next.h"
#include "preload/core/output.h"
#include "preload/core/start.h"
#include "preload/core/state.h"
#include "preload/heap/other_libc.h"
#include "preload/unwind/rebind.h"

static const struct link_map *module_at(uintptr_t address)
{
    struct dl_find_object found;
    return glh_find_object(address, &found) ? found.dlfo_link_map : NULL;
}

/* Where we forward to libc, its symbols can lead to our usual hooks with no other effect. */
static __attribute__((noinline)) void prepare_deep_binding(void)
{
    static bool is_done;
    if (!glh_process_ready() || GLH_SWAP(is_done, true))
        return;
    glh_own_work(true);
    const struct link_map *libc = module_at((uintptr_t)gnu_get_libc_version());
#define REDIRECT(name) glh_redirect_lookups(libc, #name, (void *)glh_next.name, (void *)(name));
    GLH_FORWARDED(REDIRECT)
    glh_redirect_lookups(libc, "mmap64", (void *)glh_next.mmap, (void *)mmap);
    if (module_at((uintptr_t)glh_next.malloc) != libc)
        glh_hook_other_libc(LM_ID_BASE, libc);
    glh_own_work(false);
}

/* A tail call, since the loader searches the paths of the module that calls it. */
GLH_EXPORT void *dlopen(const char *path, int flags)
{
    if (flags & RTLD_DEEPBIND)
        prepare_deep_binding();
    return GLH_NEXT(dlopen)(path, flags);
}

static __attribute__((noinline)) bool search_depends_on(uintptr_t caller, const char *path)
{
    if (!path || strchr(path, '$'))
        return true;
    const struct link_map *module = strchr(path, '/') ? NULL : module_at(caller);
    for (const Elf64_Dyn *entry = module ? module->l_ld : NULL; entry && entry->d_tag; entry++)
        if (entry->d_tag == DT_RUNPATH || entry->d_tag == DT_RPATH)
            return true;
    return false;
}

static __attribute__((noinline)) void *open_and_hook(Lmid_t namespace, const char *path, int flags)
{
    struct link_map *module = glh_next.dlmopen(namespace, path, flags);
    if (!module || dlinfo(module, RTLD_DI_LMID, &namespace) != 0)
        return module;
    glh_own_work(true);
    glh_hook_other_libc(namespace, module);
    glh_own_work(false);
    return module;
}

GLH_EXPORT void *dlmopen(Lmid_t namespace, const char *path, int flags)
{
    if (namespace == LM_ID_BASE && flags & RTLD_DEEPBIND)
        prepare_deep_binding();
    if (namespace != LM_ID_BASE && glh_process_ready()) {
        if (!search_depends_on((uintptr_t)__builtin_return_address(0), path))
            return open_and_hook(namespace, path, flags);
        glh_output_metadata(
            GLH_META_NOTE_PREFIX "namespace",
            "The blocks of a library that dlmopen found by $ORIGIN or a run path are "
            "missing. Give dlmopen the library's path.",
            0);
    }
    return GLH_NEXT(dlmopen)(namespace, path, flags);
}
