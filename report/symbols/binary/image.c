#include "report/symbols/binary/image.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "report/symbols/binary/compressed.h"

struct segment {
    struct glh_interval range;
    const uint8_t *bytes;
};

static int symbol_order(const void *left, const void *right)
{
    const struct glh_symbol *a = left, *b = right;
    return a->range.start != b->range.start ? glh_interval_order(a, b)
                                            : GLH_ORDER(a->rank, b->rank);
}

static void read_symbols(struct glh_image *image, Elf *elf, const char *table)
{
    Elf_Scn *section = glh_elf_section(elf, table);
    GElf_Shdr header;
    GElf_Sym entry;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        if (!name || !*name || !entry.st_size || entry.st_shndx == SHN_UNDEF)
            continue;
        /* The last alias is the one found, so the public name goes last. */
        struct glh_symbol symbol = {{entry.st_value, entry.st_value + entry.st_size},
                                    name,
                                    (GELF_ST_BIND(entry.st_info) != STB_LOCAL) -
                                        2 * (int)strspn(name, "_")};
        bool per_thread = GELF_ST_TYPE(entry.st_info) == STT_TLS;
        g_array_append_val(per_thread ? image->thread_symbols : image->symbols, symbol);
    }
    g_array_sort(image->symbols, symbol_order);
    g_array_sort(image->thread_symbols, symbol_order);
}

static void read_best_symbols(struct glh_image *image)
{
    Elf *elf =
        glh_elf_section(image->file.elf, ".symtab") ? image->file.elf : image->debug_file.elf;
    read_symbols(image, elf, ".symtab");
    if (image->symbols->len)
        return;
    read_symbols(image, image->file.elf, ".dynsym");
    if (glh_elf_open_mini_debuginfo(&image->file, &image->mini_debuginfo))
        read_symbols(image, image->mini_debuginfo.elf, ".symtab");
}

static void read_imports(struct glh_image *image, bool of_calls)
{
    Elf *elf = image->file.elf;
    Elf_Scn *table = glh_elf_section(elf, ".dynsym");
    Elf_Data *relocations =
        elf_getdata(glh_elf_section(elf, of_calls ? ".rela.plt" : ".rela.dyn"), NULL);
    Elf_Data *symbols = elf_getdata(table, NULL);
    GElf_Shdr header;
    GElf_Rela entry;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &header))
        return;
    for (int i = 0; gelf_getrela(relocations, i, &entry); i++) {
        const char *name = NULL;
        /* One with no symbol names a function of this file, such as libc's own memcpy. */
        const struct glh_symbol *own =
            of_calls ? glh_intervals_find(image->symbols, entry.r_addend) : NULL;
        if (GELF_R_SYM(entry.r_info) && gelf_getsym(symbols, GELF_R_SYM(entry.r_info), &symbol))
            name = elf_strptr(elf, header.sh_link, symbol.st_name);
        else if (own)
            name = own->name;
        if (name)
            g_hash_table_insert(image->imports, GSIZE_TO_POINTER(entry.r_offset), (char *)name);
    }
}

static void read_segments(struct glh_image *image)
{
    size_t bytes = 0;
    const uint8_t *contents = (const uint8_t *)elf_rawfile(image->file.elf, &bytes);
    GElf_Phdr header;
    for (int i = 0; contents && gelf_getphdr(image->file.elf, i, &header); i++) {
        if (header.p_type == PT_GNU_EH_FRAME)
            image->frame_index = header.p_vaddr;
        if (header.p_type != PT_LOAD || header.p_offset > bytes)
            continue;
        struct segment segment = {
            {header.p_vaddr, header.p_vaddr + MIN(header.p_filesz, bytes - header.p_offset)},
            contents + header.p_offset};
        g_array_append_val(image->segments, segment);
    }
    g_array_sort(image->segments, glh_interval_order);
}

void glh_image_read(struct glh_image *image)
{
    image->symbols = g_array_new(FALSE, FALSE, sizeof(struct glh_symbol));
    image->thread_symbols = g_array_new(FALSE, FALSE, sizeof(struct glh_symbol));
    image->segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
    image->imports = g_hash_table_new(NULL, NULL);
    read_best_symbols(image);
    if (!image->file.elf)
        return;
    read_segments(image);
    read_imports(image, true);
    read_imports(image, false);
    image->frames = dwarf_getcfi_elf(image->file.elf);
}

void glh_image_clear(struct glh_image *image)
{
    g_array_unref(image->symbols);
    g_array_unref(image->thread_symbols);
    g_array_unref(image->segments);
    g_hash_table_unref(image->imports);
    dwarf_cfi_end(image->frames);
    glh_elf_close(&image->file);
    glh_elf_close(&image->debug_file);
    glh_elf_close(&image->mini_debuginfo);
}

const uint8_t *glh_image_bytes(const struct glh_image *image, uint64_t address, uint64_t bytes)
{
    const struct segment *segment = glh_intervals_find(image->segments, address);
    if (!segment || bytes > segment->range.end - address)
        return NULL;
    return segment->bytes + (address - segment->range.start);
}

static int32_t word_at(const struct glh_image *image, uint64_t address)
{
    int32_t word = 0;
    const uint8_t *bytes = glh_image_bytes(image, address, sizeof word);
    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return word;
}

/* libdw gives the range of a row of the unwind table, but not that of its function. */
static bool function_from_cfi(const struct glh_image *image, uint64_t address,
                              struct glh_interval *range)
{
    enum { COUNT_AT = 8, TABLE_AT = 12, ENTRY_BYTES = 8, FDE_LENGTH_AT = 12 };
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    uint64_t index = image->frame_index;
    const uint8_t *header = glh_image_bytes(image, index, TABLE_AT);
    if (!header || memcmp(header, usual, sizeof usual) != 0)
        return false;
    uint64_t low = 0, high = (uint32_t)word_at(image, index + COUNT_AT);
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (index + word_at(image, index + TABLE_AT + middle * ENTRY_BYTES) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return false;
    uint64_t entry = index + TABLE_AT + (low - 1) * ENTRY_BYTES;
    uint64_t description = index + word_at(image, entry + sizeof(int32_t));
    range->start = index + word_at(image, entry);
    range->end = range->start + (uint32_t)word_at(image, description + FDE_LENGTH_AT);
    return address < range->end;
}

bool glh_image_function(const struct glh_image *image, uint64_t address, struct glh_interval *range)
{
    const struct glh_symbol *symbol = glh_intervals_find(image->symbols, address);
    if (symbol)
        *range = symbol->range;
    return symbol || function_from_cfi(image, address, range);
}

const char *glh_image_section(const struct glh_image *image, uint64_t address,
                              struct glh_interval *range)
{
    Elf *elf = image->file.elf ? image->file.elf : image->debug_file.elf;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || address - header.sh_addr >= header.sh_size ||
            (header.sh_flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC)
            continue;
        *range = (struct glh_interval){header.sh_addr, header.sh_addr + header.sh_size};
        return glh_elf_section_name(elf, &header);
    }
    return NULL;
}

const char *glh_image_import(const struct glh_image *image, uint64_t slot)
{
    return g_hash_table_lookup(image->imports, GSIZE_TO_POINTER(slot));
}

bool glh_image_cfa(const struct glh_image *image, uint64_t code, unsigned reg, int64_t *offset)
{
    g_autofree Dwarf_Frame *frame = NULL;
    Dwarf_Op *rule = NULL;
    size_t length = 0;
    if ((dwarf_cfi_addrframe(image->frames, code, &frame) &&
         dwarf_cfi_addrframe(image->debug_frames, code, &frame)) ||
        dwarf_frame_cfa(frame, &rule, &length))
        return false;
    if (length != 1 || rule->atom != DW_OP_bregx || rule->number != reg)
        return false;
    *offset = (int64_t)rule->number2;
    return true;
}
