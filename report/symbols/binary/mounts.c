#include "report/symbols/binary/mounts.h"

#include <string.h>

#include "format/mounts.h"
#include "util/each.h"

enum { DEVICE = 2, ROOT, MOUNT_POINT, FIELDS };

/* The fields of a line of mountinfo, or NULL. */
static GStrv split_mount(const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, " ", 0);
    if (g_strv_length(fields) < FIELDS)
        return NULL;
    for (int i = ROOT; i <= MOUNT_POINT; i++) {
        g_autofree char *escaped = fields[i];
        fields[i] = g_strcompress(escaped);
    }
    return g_steal_pointer(&fields);
}

/* What is left of `path` under `folder`, or NULL. */
static const char *under(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") != 0 ? strlen(folder) : 0;
    return !strncmp(path, folder, length) && (!path[length] || path[length] == '/') ? path + length
                                                                                    : NULL;
}

/* The innermost mount that holds the path, and of several on one folder the last. */
static GStrv mount_of(const glh_recording *recording, const char *path)
{
    GStrv best = NULL;
    uint64_t best_place = 0;
    GLH_EACH (const struct glh_metadata, entry, recording->metadata) {
        bool is_mount = entry->text && g_str_has_prefix(entry->key, GLH_META_MOUNT_PREFIX);
        g_auto(GStrv) mount = is_mount ? split_mount(entry->text) : NULL;
        if (!mount || !under(mount[MOUNT_POINT], path) ||
            (best && (GLH_ORDER(strlen(mount[MOUNT_POINT]), strlen(best[MOUNT_POINT]))
                          ?: GLH_ORDER(entry->number, best_place)) < 0))
            continue;
        g_strfreev(best);
        best = g_steal_pointer(&mount);
        best_place = entry->number;
    }
    return best;
}

static const char *file_in(const char *folder, const char *rest)
{
    g_autofree char *path = rest ? g_build_filename(folder, rest, NULL) : NULL;
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_intern_string(path) : NULL;
}

static const char *on_our_mounts(const char *device, const char *path)
{
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_strsplit(
        g_file_get_contents("/proc/self/mountinfo", &text, NULL, NULL) ? text : "", "\n", 0);
    const char *found = NULL;
    for (char **line = lines; *line && !found; line++) {
        g_auto(GStrv) mount = split_mount(*line);
        if (mount && !strcmp(mount[DEVICE], device))
            found = file_in(mount[MOUNT_POINT], under(mount[ROOT], path));
    }
    return found;
}

/* An overlay's options list its layers as upperdir=A and lowerdir=B:C, and the upper one wins. */
static const char *in_layers(const char *options, const char *path)
{
    static const char *const keys[] = {"upperdir=", "lowerdir"};
    const char *found = NULL;
    g_auto(GStrv) list = g_strsplit(options, ",", 0);
    for (size_t key = 0; key < G_N_ELEMENTS(keys); key++) {
        for (char **option = list; *option; option++) {
            const char *value = g_str_has_prefix(*option, keys[key]) ? strchr(*option, '=') : NULL;
            g_autofree char *plain = g_strcompress(value ? value + 1 : "");
            g_auto(GStrv) layers = g_strsplit(plain, ":", 0);
            for (char **layer = layers; *layer && !found; layer++)
                found = file_in(*layer, path);
        }
    }
    return found;
}

const char *glh_path_outside(const glh_recording *recording, const char *path)
{
    g_autofree char *plain = *path == '/' ? g_canonicalize_filename(path, "/") : NULL;
    g_auto(GStrv) mount = plain ? mount_of(recording, plain) : NULL;
    if (!mount)
        return NULL;
    g_autofree char *inner = g_build_filename(mount[ROOT], under(mount[MOUNT_POINT], plain), NULL);
    return on_our_mounts(mount[DEVICE], inner) ?: in_layers(mount[g_strv_length(mount) - 1], inner);
}
