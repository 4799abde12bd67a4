#include "preload/core/sanitizers.h"

#include "preload/core/base.h"

/* Weak, so that the loader does the looking. AddressSanitizer has the last one too. */
extern void __tsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));
extern void __lsan_do_leak_check(void) __attribute__((weak));

bool glh_has_sanitizer(void)
{
    return __tsan_init || __msan_init || __lsan_do_leak_check;
}

/* Without this, AddressSanitizer ends any program that has a library ahead of its own. */
GLH_EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
