#include "preload/unwind/rebind.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "base/loaded_object.h"

/* A loaded module's dynamic tables. */
struct tables {
    const struct dl_phdr_info *module;
    Elf64_Sym *symbols;
    const char *strings;
    const uint32_t *hash;
    const Elf64_Rela *relocations[2];
    size_t relocation_bytes[2];
};

struct search {
    const char *name;
    const struct glh_loaded_module *library; /* where to redirect it from, or NULL only to look */
    void *hook;
    void *found;
};

struct rebinding {
    const struct glh_redirection *redirections;
    size_t count;
    bool binds_missing;
    const struct link_map *member; /* of the namespace, for glh_redirect_namespace */
};

static struct tables tables_of(const struct dl_phdr_info *module)
{
    struct tables tables = {module};
    const Elf64_Dyn *entry = NULL;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const Elf64_Dyn *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader adds the bias to these, unless the section is read-only. */
        uintptr_t value = entry->d_un.d_val;
        void *address = (void *)(value < module->dlpi_addr ? value + module->dlpi_addr : value);
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = address;
        else if (entry->d_tag == DT_STRTAB)
            tables.strings = address;
        else if (entry->d_tag == DT_GNU_HASH)
            tables.hash = address;
        else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
            tables.relocations[entry->d_tag == DT_JMPREL] = address;
        else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
            tables.relocation_bytes[entry->d_tag == DT_PLTRELSZ] = value;
    }
    return tables;
}

/* A name has one for each of its versions. `after` is NULL for the first. */
static Elf64_Sym *definition_in(const struct tables *tables, const char *name,
                                const Elf64_Sym *after)
{
    if (!tables->hash || !tables->symbols || !tables->strings || !tables->hash[0])
        return NULL;
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    uint32_t bucket_count = tables->hash[0], first_hashed = tables->hash[1];
    const uint32_t *buckets = tables->hash + 4 + 2 * (size_t)tables->hash[2];
    for (uint32_t index = buckets[hash % bucket_count]; index; index++) {
        Elf64_Sym *symbol = &tables->symbols[index];
        if ((!after || symbol > after) && symbol->st_shndx != SHN_UNDEF &&
            strcmp(tables->strings + symbol->st_name, name) == 0)
            return symbol;
        if (buckets[bucket_count + index - first_hashed] & 1)
            break;
    }
    return NULL;
}

static int protection_at(const struct dl_phdr_info *module, uintptr_t address)
{
    int protection = PROT_READ;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= start && address < glh_page_down(end))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static void patch(const struct dl_phdr_info *module, uint64_t *word, uint64_t value)
{
    uintptr_t page = glh_page_down((uintptr_t)word);
    int protection = protection_at(module, (uintptr_t)word);
    if (GLH_SYSCALL(__NR_mprotect, page, glh_page_bytes(), protection | PROT_WRITE) != 0)
        return;
    *word = value;
    GLH_SYSCALL(__NR_mprotect, page, glh_page_bytes(), protection);
}

/* Changing the library's symbol takes care of lazy binding, and of modules that are loaded later.
 */
static int search_module(struct dl_phdr_info *module, size_t bytes, void *context)
{
    (void)bytes;
    struct search *search = context;
    struct tables tables = tables_of(module);
    Elf64_Sym *symbol = definition_in(&tables, search->name, NULL);
    if (!symbol)
        return 0;
    uintptr_t address = module->dlpi_addr + symbol->st_value;
    if (!search->library) {
        search->found = (void *)address;
    } else if (glh_module_holds(search->library, address) &&
               ELF64_ST_TYPE(symbol->st_info) == STT_FUNC) {
        search->found = (void *)address;
        patch(module, &symbol->st_value, (uintptr_t)search->hook - module->dlpi_addr);
    }
    return 1;
}

void *glh_first_definition(const char *name)
{
    struct search search = {name};
    dl_iterate_phdr(search_module, &search);
    return search.found;
}

static const char *name_of(const struct tables *tables, const Elf64_Rela *relocation)
{
    return tables->strings + tables->symbols[ELF64_R_SYM(relocation->r_info)].st_name;
}

static void rebind(const struct tables *tables, const Elf64_Rela *relocation,
                   const struct rebinding *rebinding)
{
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64)
        return;
    uint64_t *word = (uint64_t *)(tables->module->dlpi_addr + relocation->r_offset);
    const char *name = name_of(tables, relocation);
    if (rebinding->binds_missing &&
        ELF64_ST_BIND(tables->symbols[ELF64_R_SYM(relocation->r_info)].st_info) != STB_WEAK)
        return;
    for (size_t i = 0; i < rebinding->count && (uintptr_t)word % sizeof *word == 0; i++) {
        const struct glh_redirection *redirection = &rebinding->redirections[i];
        if ((rebinding->binds_missing || (*word && *word == (uintptr_t)*redirection->original)) &&
            strcmp(name, redirection->name) == 0)
            patch(tables->module, word, (uintptr_t)redirection->hook);
    }
}

static int rebind_module(struct dl_phdr_info *module, size_t bytes, void *rebinding)
{
    (void)bytes;
    struct tables tables = tables_of(module);
    for (size_t kind = 0; kind < 2 && tables.symbols && tables.strings; kind++)
        for (size_t i = 0;
             tables.relocations[kind] && i < tables.relocation_bytes[kind] / sizeof(Elf64_Rela);
             i++)
            rebind(&tables, &tables.relocations[kind][i], rebinding);
    return 0;
}

void glh_redirect(const struct glh_loaded_module *library,
                  const struct glh_redirection *redirections, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct search search = {redirections[i].name, library, redirections[i].hook};
        dl_iterate_phdr(search_module, &search);
        *redirections[i].original = search.found;
    }
    dl_iterate_phdr(rebind_module, &(struct rebinding){redirections, count});
}

void glh_bind_missing(const struct glh_redirection *redirections, size_t count)
{
    dl_iterate_phdr(rebind_module, &(struct rebinding){redirections, count, true});
}

/* dl_iterate_phdr lists only our own namespace. A module that is still being relocated, and the
 * loader's stand-in for itself, are not found, and have no segments here. */
static struct dl_phdr_info segments_of(const struct link_map *library)
{
    struct dl_find_object found;
    if (!library || !glh_find_object((uintptr_t)library->l_ld, &found) ||
        found.dlfo_link_map != library)
        return (struct dl_phdr_info){0};
    const Elf64_Ehdr *header = found.dlfo_map_start;
    if (memcmp(header, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > glh_page_bytes())
        return (struct dl_phdr_info){0};
    return (struct dl_phdr_info){.dlpi_addr = library->l_addr,
                                 .dlpi_phdr =
                                     (const Elf64_Phdr *)((uintptr_t)header + header->e_phoff),
                                 .dlpi_phnum = header->e_phnum};
}

void glh_redirect_lookups(const struct link_map *library, const char *name, void *original,
                          void *hook)
{
    struct dl_phdr_info module = segments_of(library);
    struct tables tables = tables_of(&module);
    for (Elf64_Sym *symbol = NULL; (symbol = definition_in(&tables, name, symbol));)
        if (module.dlpi_addr + symbol->st_value == (uintptr_t)original &&
            ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
            patch(&module, &symbol->st_value, (uintptr_t)hook - module.dlpi_addr);
}

/* False if the library does not define the name. */
static bool redirect_definition(const struct link_map *library,
                                const struct glh_redirection *redirection)
{
    struct dl_phdr_info module = segments_of(library);
    struct tables tables = tables_of(&module);
    const Elf64_Sym *symbol = definition_in(&tables, redirection->name, NULL);
    if (symbol && !glh_is_our_code(module.dlpi_addr + symbol->st_value)) {
        GLH_STORE(*redirection->original, (void *)(module.dlpi_addr + symbol->st_value));
        glh_redirect_lookups(library, redirection->name, *redirection->original, redirection->hook);
    }
    return symbol;
}

void glh_redirect_own_lookups(const struct link_map *library,
                              const struct glh_redirection *redirections, size_t count)
{
    for (size_t i = 0; i < count; i++)
        redirect_definition(library, &redirections[i]);
}

static int redirect_namespace(struct dl_phdr_info *unused, size_t bytes, void *context)
{
    (void)unused;
    const struct rebinding *rebinding = context;
    const struct link_map *first = rebinding->member;
    while (first->l_prev)
        first = first->l_prev;
    for (size_t i = 0; i < rebinding->count; i++)
        for (const struct link_map *library = first;
             library && !redirect_definition(library, &rebinding->redirections[i]);)
            library = library->l_next;
    for (const struct link_map *library = first; library; library = library->l_next) {
        struct dl_phdr_info module = segments_of(library);
        rebind_module(&module, bytes, context);
    }
    return 1;
}

void glh_redirect_namespace(const struct link_map *module,
                            const struct glh_redirection *redirections, size_t count)
{
    /* For its lock, under which no list of modules changes. */
    dl_iterate_phdr(redirect_namespace, &(struct rebinding){redirections, count, .member = module});
}
