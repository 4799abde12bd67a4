/* The library's reader of unwind tables, against libdw on every function of real modules. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <glib.h>
#include <link.h>
#include <sys/mman.h>

#include "base/eh_frame.h"
#include "base/loaded_object.h"
#include "preload/unwind/rules.h"
#include "tests/unit/unit.h"

static struct glh_loaded_module module_of(uintptr_t address, const struct link_map **map)
{
    struct dl_find_object found;
    assert_true(glh_find_object(address, &found));
    *map = found.dlfo_link_map;
    return (struct glh_loaded_module){
        .record = {.start = (uintptr_t)found.dlfo_map_start, .end = (uintptr_t)found.dlfo_map_end},
        .unwind_table = found.dlfo_eh_frame};
}

static struct glh_rule rule_at(struct glh_loaded_module *module, uintptr_t instruction)
{
    struct glh_rule rule = {.pc = instruction + 1, .module = module};
    glh_compute_rule(&rule);
    return rule;
}

/* Whether libdw has a register unchanged or at an offset from the CFA, and if so, where. */
static bool is_plain(Dwarf_Frame *frame, int column, struct glh_frame_address *address)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    assert_int_equal(dwarf_frame_register(frame, column, room, &operations, &count), 0);
    *address = (struct glh_frame_address){0};
    if (count == 2 && operations[1].atom == DW_OP_plus_uconst)
        *address = (struct glh_frame_address){(int32_t)operations[1].number, GLH_BASE_CFA};
    return address->base || (count == 0 && !operations);
}

static void assert_same(struct glh_frame_address found, struct glh_frame_address wanted)
{
    assert_int_equal(found.base, wanted.base);
    assert_int_equal(found.offset, wanted.offset);
}

/* Returns false if the frame has expressions, which libdw leaves to its caller. */
static bool compare(Dwarf_Frame *frame, const struct glh_rule *rule)
{
    Dwarf_Op *cfa;
    size_t count;
    struct glh_frame_address fp, return_address;
    if (dwarf_frame_cfa(frame, &cfa, &count) || count != 1 || cfa->atom != DW_OP_bregx ||
        !is_plain(frame, GLH_DWARF_FP, &fp) ||
        !is_plain(frame, dwarf_frame_info(frame, NULL, NULL, NULL), &return_address))
        return false;
    if (cfa->number != GLH_DWARF_SP && cfa->number != GLH_DWARF_FP) {
        assert_int_equal(rule->cfa.base, GLH_BASE_NONE);
        return true;
    }
    enum glh_base base = cfa->number == GLH_DWARF_SP ? GLH_BASE_SP : GLH_BASE_FP;
    assert_same(rule->cfa, (struct glh_frame_address){(int32_t)cfa->number2, base});
    assert_same(rule->fp, fp);
    assert_same(rule->return_address, return_address);
    assert_false(rule->cfa_is_stored);
    return true;
}

static void rules_agree_with_libdw(void **state)
{
    const struct link_map *map;
    void *function = dlsym(RTLD_DEFAULT, *state);
    struct glh_loaded_module module = module_of((uintptr_t)function, &map);
    elf_version(EV_CURRENT);
    Dwarf_CFI *cfi = dwarf_getcfi_elf(elf_begin(open(map->l_name, O_RDONLY), ELF_C_READ, NULL));
    unsigned compared = 0;
    for (uintptr_t at = module.record.start; at < module.record.end; at += 13) {
        struct glh_rule rule = rule_at(&module, at);
        g_autofree Dwarf_Frame *frame = NULL;
        if (dwarf_cfi_addrframe(cfi, at - map->l_addr, &frame) == 0)
            compared += compare(frame, &rule);
        else
            assert_int_equal(rule.cfa.base, GLH_BASE_NONE);
    }
    assert_true(compared > 10000);
}

/* The copy has no module around it, so that a stray read faults. */
static void damaged_tables_are_survived(G_GNUC_UNUSED void **state)
{
    enum { MARGIN = 1 << 20 };
    const struct link_map *map;
    struct glh_loaded_module module = module_of((uintptr_t)dlsym(RTLD_DEFAULT, "g_free"), &map);
    const struct glh_fde_index *index = module.unwind_table;
    size_t bytes = glh_find_fde(index, UINTPTR_MAX, UINTPTR_MAX) - (uintptr_t)index;
    bytes = glh_page_down(bytes);
    char *area = mmap(NULL, bytes + 2 * MARGIN, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *copy = area + MARGIN;
    mprotect(copy, bytes, PROT_READ | PROT_WRITE);
    module = (struct glh_loaded_module){
        .record = {.start = (uintptr_t)copy, .end = (uintptr_t)copy + bytes}, .unwind_table = copy};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned found = 0;
    for (int round = 0; round < 200; round++) {
        memcpy(copy, index, bytes);
        for (size_t i = 0; i < bytes / 40; i++)
            copy[g_rand_int_range(random, 0, (int)bytes)] = (char)g_rand_int(random);
        for (uint32_t i = 0; i < index->count; i++)
            found += !!rule_at(&module, (uintptr_t)copy + index->table[i].function + 9).cfa.base;
    }
    assert_true(found > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"rules_of_libc", rules_agree_with_libdw, .initial_state = "gnu_get_libc_version"},
        {"rules_of_glib", rules_agree_with_libdw, .initial_state = "g_free"},
        cmocka_unit_test(damaged_tables_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
