/* Finds our own files wherever the build folder or the installed tree has been moved. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/launch/launch.h"
#include "util/error.h"

char *glh_find_own_file(const char *name)
{
    static const char *const folders[] = {".", GLH_LIBDIR_FROM_BINDIR,
                                          GLH_LIBEXECDIR_FROM_BINDIR "/glheap"};
    g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *home = executable ? g_path_get_dirname(executable) : NULL;
    for (size_t i = 0; home && i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(home, folders[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_canonicalize_filename(path, NULL);
    }
    return NULL;
}

static bool make_private_folder(const char *path)
{
    struct stat folder;
    return (mkdir(path, 0700) == 0 || errno == EEXIST) && lstat(path, &folder) == 0 &&
           S_ISDIR(folder.st_mode) && folder.st_uid == geteuid() && !(folder.st_mode & 077);
}

/* The link stays, since a daemon that outlives the run may still start programs. */
char *glh_preloadable_path(const char *path, GError **error)
{
    if (!strpbrk(path, " :$"))
        return g_strdup(path);
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, folder, -1);
    g_autofree char *links = g_strdup_printf("/tmp/glheap-%u", geteuid());
    g_autofree char *link = g_strdup_printf("%s/%.16s", links, digest);
    if (make_private_folder(links) && (symlink(folder, link) == 0 || errno == EEXIST))
        return g_build_filename(link, name, NULL);
    glh_fail(error,
             "LD_PRELOAD cannot hold %s, and no link to it can be made in %s; move glheap "
             "to a path with no space, colon or dollar sign",
             path, links);
    return NULL;
}
