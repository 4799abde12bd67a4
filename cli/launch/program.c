/* Whether a program can be run, and whether the library can be loaded into it. */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "arch_cpu.h"
#include "cli/launch/private.h"
#include "util/error.h"

/* The kernel's limits on a script's first line, and on scripts that interpret scripts. */
enum { FIRST_LINE_BYTES = 256, MOST_INTERPRETERS = 4 };

static const char *why_not_runnable(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return g_strerror(errno);
    if (!S_ISREG(file.st_mode))
        return S_ISDIR(file.st_mode) ? "it is a directory" : "it is not a regular file";
    return access(path, X_OK) == 0 ? NULL : "it is not executable; `chmod +x` would allow it";
}

/* The loader ignores LD_PRELOAD in a program that gains privileges. */
static const char *privilege_of(const char *path)
{
    struct stat file;
    struct statvfs mount;
    if (stat(path, &file) != 0 || statvfs(path, &mount) != 0 || mount.f_flag & ST_NOSUID)
        return NULL;
    if (file.st_mode & S_ISUID && file.st_uid != getuid())
        return "is set-uid";
    if (file.st_mode & S_ISGID && file.st_mode & S_IXGRP && file.st_gid != getgid())
        return "is set-gid";
    bool capable = getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0;
    return capable ? "has file capabilities" : NULL;
}

static bool has_segment(Elf *elf, uint32_t type)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == type)
            return true;
    return false;
}

/* These runtimes replace malloc, and refuse to start, or crash, behind another library. */
static bool has_sanitizer(Elf *elf)
{
    static const char *const starters[] = {"__asan_init", "__tsan_init", NULL};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && symbol.st_shndx == SHN_UNDEF &&
                GELF_ST_BIND(symbol.st_info) == STB_GLOBAL && g_strv_contains(starters, name))
                return true;
        }
    }
    return false;
}

static char *elf_obstacle(glh_launch *launch, int descriptor, const char *path)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    bool is_elf = gelf_getehdr(elf, &header) && has_segment(elf, PT_LOAD);
    bool foreign =
        is_elf && (header.e_machine != GLH_ELF_MACHINE || gelf_getclass(elf) != ELFCLASS64);
    /* The loader has no interpreter either, but honours LD_PRELOAD when it is run by name. */
    bool is_static = is_elf && !has_segment(elf, PT_INTERP) && !strstr(path, "/ld-linux");
    bool sanitized = is_elf && has_sanitizer(elf);
    elf_end(elf);
    launch->is_static = is_static && !foreign;
    if (foreign)
        return g_strdup_printf("%s is no program for " GLH_MACHINE
                               ", so the library cannot be preloaded; build it for that",
                               path);
    if (is_static)
        return g_strdup_printf("%s is statically linked, so the library cannot be preloaded; "
                               "link it without -static",
                               path);
    if (sanitized)
        return g_strdup_printf("%s uses a sanitizer, whose runtime must come before any preloaded "
                               "library; build it without -fsanitize",
                               path);
    return NULL;
}

static char *obstacle_in(glh_launch *launch, int descriptor, const char *path)
{
    const char *privilege = privilege_of(path);
    if (privilege)
        return g_strdup_printf("%s %s, so the library cannot be preloaded; profile a plain copy "
                               "of it",
                               path, privilege);
    return descriptor < 0 ? NULL : elf_obstacle(launch, descriptor, path);
}

static char *interpreter_in(int descriptor)
{
    char line[FIRST_LINE_BYTES + 1] = "";
    if (pread(descriptor, line, FIRST_LINE_BYTES, 0) < 2 || !g_str_has_prefix(line, "#!"))
        return NULL;
    const char *name = line + 2 + strspn(line + 2, " \t");
    return g_strndup(name, strcspn(name, " \t\n"));
}

static bool check_file(glh_launch *launch, const char *path, int depth, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    g_autofree char *interpreter = descriptor < 0 ? NULL : interpreter_in(descriptor);
    if (!interpreter)
        launch->obstacle = obstacle_in(launch, descriptor, path);
    if (descriptor >= 0)
        close(descriptor);
    if (!interpreter || !*interpreter || depth == MOST_INTERPRETERS)
        return true;
    const char *why_not = why_not_runnable(interpreter);
    if (why_not && g_str_has_suffix(interpreter, "\r"))
        return glh_fail(error,
                        "cannot run %s: its #! line ends in a carriage return; save it with "
                        "Unix line ends",
                        path);
    if (why_not)
        return glh_fail(error, "cannot run %s: its interpreter %s: %s", path, interpreter, why_not);
    return check_file(launch, interpreter, depth + 1, error);
}

bool glh_launch_check_program(glh_launch *launch, GError **error)
{
    const char *name = launch->command[0];
    launch->program = strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);
    if (!launch->program && g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return glh_fail(error, "cannot run %s: not found in PATH; write ./%s for the one here",
                        name, name);
    if (!launch->program)
        return glh_fail(error, "cannot run %s: not found in PATH; give its path", name);
    const char *why_not = why_not_runnable(launch->program);
    if (why_not)
        return glh_fail(error, "cannot run %s: %s", name, why_not);
    return check_file(launch, launch->program, 0, error);
}
