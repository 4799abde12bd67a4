/* The calls that unload code. Beside dlclose, they are those in which glibc lets go of a character
 * set's module. */
#include "base/loaded_object.h"
#include "preload/core/drain.h"
#include "preload/core/next.h"
#include "preload/core/start.h"
#include "preload/unwind/modules.h"

static int begin_unload(void)
{
    glh_drain_all();
    glh_objects_before_unload();
    return 0;
}

static void end_unload(const int *unused)
{
    (void)unused;
    glh_objects_after_unload();
    glh_drain_all();
}

/* Until the block is left, rings are not drained; nor are they left to wait until another module
 * has the addresses. */
#define UNLOADING __attribute__((cleanup(end_unload), unused)) int unloading = begin_unload()

static int close_module(void *handle)
{
    UNLOADING;
    return GLH_NEXT(dlclose)(handle);
}

GLH_EXPORT int dlclose(void *handle)
{
    int result = close_module(handle);
    if (glh_process_ready()) {
        glh_own_work(true);
        glh_modules_look_for_unloads();
        glh_own_work(false);
    }
    return result;
}

GLH_EXPORT int iconv_close(iconv_t converter)
{
    UNLOADING;
    return GLH_NEXT(iconv_close)(converter);
}

GLH_EXPORT int fclose(FILE *stream)
{
    if (stream->_mode <= 0) /* only a wide one has a converter */
        return GLH_NEXT(fclose)(stream);
    UNLOADING;
    return GLH_NEXT(fclose)(stream);
}

GLH_EXPORT void freelocale(locale_t locale)
{
    UNLOADING;
    GLH_NEXT(freelocale)(locale);
}

GLH_EXPORT locale_t newlocale(int categories, const char *name, locale_t replaced)
{
    if (!replaced)
        return GLH_NEXT(newlocale)(categories, name, replaced);
    UNLOADING;
    return GLH_NEXT(newlocale)(categories, name, replaced);
}

/* libstdc++ calls them by these names. */
GLH_EXPORT __typeof__(freelocale) __freelocale __THROW __attribute__((alias("freelocale")));
GLH_EXPORT __typeof__(newlocale) __newlocale __THROW __attribute__((alias("newlocale")));
