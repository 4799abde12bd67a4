#include "sim/tool/host/binary.h"

#include <elf.h>

#include "arch_syscall.h"
#include "base/build_id.h"
#include "base/text.h"

enum { SYMBOLS_PER_READ = 256, PATH_BYTES = 4096, NAME_BYTES = 72, NOTE_BYTES = 2048 };
enum { COMMON_PIECES = 512, COMMON_EDGE_BYTES = 256, LEAST_PIECE_BYTES = 4 };

struct file {
    long descriptor;
    Elf64_Ehdr header;
};

static bool read_at(const struct file *file, uint64_t offset, void *to, size_t bytes)
{
    VG_(memset)(to, 0, bytes);
    return GLH_SYSCALL(__NR_pread64, file->descriptor, to, bytes, offset) == (long)bytes;
}

static void close_file(const struct file *file)
{
    GLH_SYSCALL(__NR_close, file->descriptor);
}

static bool open_file(const char *path, struct file *file)
{
    file->descriptor = GLH_SYSCALL(__NR_openat, VKI_AT_FDCWD, path, VKI_O_RDONLY | VKI_O_NONBLOCK);
    if (file->descriptor < 0)
        return false;
    if (read_at(file, 0, &file->header, sizeof file->header) &&
        VG_(memcmp)(file->header.e_ident, ELFMAG, SELFMAG) == 0)
        return true;
    close_file(file);
    return false;
}

static void read_build_id(const struct file *file, const Elf64_Phdr *segment,
                          struct glh_module *module)
{
    uint64_t notes[NOTE_BYTES / sizeof(uint64_t)];
    size_t bytes = VG_MIN(segment->p_filesz, sizeof notes);
    if (!module->build_id_bytes && read_at(file, segment->p_offset, notes, bytes))
        module->build_id_bytes = glh_copy_build_id(notes, bytes, segment->p_align, module->build_id,
                                                   sizeof module->build_id);
}

bool glh_elf_describe(const char *path, uint64_t address, uint64_t file_offset,
                      struct glh_module *module)
{
    struct file file;
    if (!open_file(path, &file))
        return false;
    bool is_loaded = false;
    uint64_t low = UINT64_MAX, high = 0;
    Elf64_Phdr part;
    for (size_t i = 0; i < file.header.e_phnum &&
                       read_at(&file, file.header.e_phoff + i * sizeof part, &part, sizeof part);
         i++) {
        if (part.p_type == PT_NOTE)
            read_build_id(&file, &part, module);
        if (part.p_type != PT_LOAD)
            continue;
        low = VG_MIN(low, VG_PGROUNDDN(part.p_vaddr));
        high = VG_MAX(high, part.p_vaddr + part.p_memsz);
        if ((part.p_flags & PF_X) && VG_PGROUNDDN(part.p_offset) == file_offset) {
            module->bias = address - VG_PGROUNDDN(part.p_vaddr);
            is_loaded = true;
        }
    }
    module->start = module->bias + low;
    module->end = module->bias + high;
    struct vki_stat status = {0};
    GLH_SYSCALL(__NR_fstat, file.descriptor, &status);
    module->file_bytes = (uint64_t)status.st_size;
    module->modified_ns = status.st_mtime * 1000000000 + status.st_mtime_nsec;
    close_file(&file);
    return is_loaded && module->start < module->end;
}

static void add_boundary(struct glh_boundaries *boundaries, uint64_t offset)
{
    boundaries->offsets = glh_reserve(boundaries->offsets, &boundaries->capacity,
                                      boundaries->count + 1, sizeof offset);
    boundaries->offsets[boundaries->count++] = offset;
}

/* Fortran compilers call COMMON /grid/ "grid_", and the blank one "__BLNK__". */
static bool is_common_block(const struct file *file, const Elf64_Shdr *names,
                            const Elf64_Sym *symbol)
{
    char name[NAME_BYTES] = "";
    read_at(file, names->sh_offset + symbol->st_name, name, sizeof name - 1);
    return name[0] == '_' ? VG_(strcmp)(name, "__BLNK__") == 0
                          : name[0] && name[VG_(strlen)(name) - 1] == '_';
}

/* Only the debug information knows its members, so it is cut into pieces for the report to name:
 * small ones at the ends, where the scalars usually are. */
static void cut_common_block(struct glh_boundaries *boundaries, const Elf64_Sym *symbol)
{
    uint64_t bytes = symbol->st_size;
    uint64_t piece = VG_ROUNDUP(bytes / COMMON_PIECES + 1, LEAST_PIECE_BYTES);
    for (uint64_t i = 1; i < COMMON_PIECES && i * piece < bytes; i++)
        add_boundary(boundaries, symbol->st_value + i * piece);
    for (uint64_t at = 0; at < bytes && at < COMMON_EDGE_BYTES; at += LEAST_PIECE_BYTES) {
        add_boundary(boundaries, symbol->st_value + at);
        add_boundary(boundaries, symbol->st_value + bytes - at);
    }
}

/* `boundaries` is those of the globals, then those of the thread-locals. */
static void read_symbols(const struct file *file, const Elf64_Shdr *table,
                         struct glh_boundaries *boundaries[2])
{
    Elf64_Sym symbols[SYMBOLS_PER_READ];
    Elf64_Shdr names;
    read_at(file, file->header.e_shoff + table->sh_link * sizeof names, &names, sizeof names);
    for (uint64_t at = 0; at + sizeof *symbols <= table->sh_size; at += sizeof symbols) {
        size_t count = VG_MIN(SYMBOLS_PER_READ, (table->sh_size - at) / sizeof *symbols);
        if (!read_at(file, table->sh_offset + at, symbols, count * sizeof *symbols))
            return;
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
            int type = ELF64_ST_TYPE(symbol->st_info);
            if ((type == STT_OBJECT || type == STT_TLS) && symbol->st_shndx != SHN_UNDEF) {
                add_boundary(boundaries[type == STT_TLS], symbol->st_value);
                add_boundary(boundaries[type == STT_TLS], symbol->st_value + symbol->st_size);
                if (is_common_block(file, &names, symbol))
                    cut_common_block(boundaries[type == STT_TLS], symbol);
            }
        }
    }
}

/* Reads where the sections start, and the symbols of this type of table if there is one. */
static bool read_table(const char *path, uint32_t type, struct glh_boundaries *boundaries[2])
{
    struct file file;
    if (!open_file(path, &file))
        return false;
    bool found = false;
    Elf64_Shdr section;
    for (size_t i = 0;
         i < file.header.e_shnum &&
         read_at(&file, file.header.e_shoff + i * sizeof section, &section, sizeof section);
         i++) {
        if ((section.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC)
            add_boundary(boundaries[0], section.sh_addr);
        if (section.sh_type == type) {
            read_symbols(&file, &section, boundaries);
            found = true;
        }
    }
    close_file(&file);
    return found;
}

static bool read_debug_file(const char *path, const struct glh_module *module,
                            struct glh_boundaries *boundaries[2])
{
    static char chars[PATH_BYTES];
    struct glh_text name = GLH_TEXT(chars);
    glh_text_add(&name, "/usr/lib/debug/.build-id/");
    for (uint32_t i = 0; i < module->build_id_bytes; i++) {
        char digits[4];
        VG_(sprintf)(digits, "%02x%s", module->build_id[i], i ? "" : "/");
        glh_text_add(&name, digits);
    }
    glh_text_add(&name, ".debug");
    if (read_table(chars, SHT_SYMTAB, boundaries))
        return true;
    name = GLH_TEXT(chars);
    glh_text_add(&name, path);
    glh_text_add(&name, ".debug");
    return read_table(chars, SHT_SYMTAB, boundaries);
}

static Int compare_offsets(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void glh_elf_read_boundaries(const char *path, const struct glh_module *module,
                             struct glh_boundaries *globals, struct glh_boundaries *thread_locals)
{
    struct glh_boundaries *boundaries[] = {globals, thread_locals};
    if (!read_table(path, SHT_SYMTAB, boundaries) && !read_debug_file(path, module, boundaries))
        read_table(path, SHT_DYNSYM, boundaries);
    add_boundary(globals, module->start - module->bias);
    for (size_t i = 0; i < 2; i++) {
        add_boundary(boundaries[i], 0);
        VG_(ssort)(boundaries[i]->offsets, boundaries[i]->count, sizeof(uint64_t), compare_offsets);
    }
}
