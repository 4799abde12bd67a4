/* Finding modules as on a glibc that has no _dl_find_object. */
#include <dlfcn.h>
#include <glib.h>
#include <sys/auxv.h>

#include "tests/unit/unit.h"

int absent_function(void *address, void *found);
#define _dl_find_object absent_function
#pragma weak absent_function
#include "base/loaded_object.c" // NOLINT(bugprone-suspicious-include): built as for an old glibc

#define PLUGIN "libBrokenLocale.so.1"

static void check_against_dladdr(const void *address)
{
    Dl_info info;
    struct link_map *map;
    struct dl_find_object found = {0};
    assert_true(dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP));
    assert_true(glh_find_object((uintptr_t)address, &found));
    assert_ptr_equal(found.dlfo_link_map, map);
    assert_ptr_equal(found.dlfo_map_start, info.dli_fbase);
    assert_true(found.dlfo_eh_frame && *(const uint8_t *)found.dlfo_eh_frame == 1);
}

static void modules_are_found_and_nothing_else(G_GNUC_UNUSED void **state)
{
    check_against_dladdr(&readers);
    check_against_dladdr(dlsym(RTLD_DEFAULT, "g_free"));
    check_against_dladdr((void *)getauxval(AT_SYSINFO_EHDR));
    g_autofree void *small = g_malloc(8), *large = g_malloc(1 << 26);
    const void *others[] = {NULL, small, large, &small, (void *)-1L};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_false(glh_find_object((uintptr_t)others[i], &(struct dl_find_object){0}));
}

static _Atomic uintptr_t plugin_code;
static atomic_bool is_over;

static void *search_all_the_time(void *missed)
{
    struct dl_find_object found;
    while (!is_over) {
        glh_find_object(plugin_code, &found);
        *(bool *)missed |= !glh_find_object((uintptr_t)g_free, &found);
    }
    return NULL;
}

static void plugins_come_and_go_beside_a_reader(G_GNUC_UNUSED void **state)
{
    bool missed = false;
    GThread *reader = g_thread_new(NULL, search_all_the_time, &missed);
    for (int round = 0; round < 300; round++) {
        void *plugin = dlopen(PLUGIN, RTLD_NOW);
        plugin_code = (uintptr_t)dlsym(plugin, "__ctype_get_mb_cur_max");
        glh_objects_before_unload();
        check_against_dladdr((void *)plugin_code);
        dlclose(plugin);
        glh_objects_after_unload();
        assert_false(glh_find_object(plugin_code, &(struct dl_find_object){0}));
    }
    is_over = true;
    g_thread_join(reader);
    assert_false(missed);
}

int main(void)
{
    glh_objects_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modules_are_found_and_nothing_else),
        cmocka_unit_test(plugins_come_and_go_beside_a_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
