#include "sim/tool/host/core.h"

#include <linux/mman.h>

#include "arch_syscall.h"
#include "sim/model/memory.h"

enum { MAPPED_FROM_BYTES = 64 << 10, HUGE_PAGE_BYTES = 2 << 20 };

/* Between the mappings that Valgrind gives the program and its own, which start at 64 GiB. */
#define BRK_START (48ULL << 30)
#define BRK_BYTES (16ULL << 30)

void *glh_sim_allocate(size_t bytes)
{
    if (bytes < MAPPED_FROM_BYTES)
        return VG_(calloc)(GLH_COST_CENTRE, 1, bytes);
    SysRes mapped = VG_(am_mmap_anon_float_valgrind)(VG_PGROUNDUP(bytes));
    if (sr_isError(mapped)) {
        VG_(printf)("glheap: the simulator ran out of memory; try smaller caches or input\n");
        VG_(exit)(2);
    }
    /* A last-level cache is touched all over, and would crowd the real TLB. */
    if (bytes >= HUGE_PAGE_BYTES)
        GLH_SYSCALL(__NR_madvise, sr_Res(mapped), bytes, MADV_HUGEPAGE);
    return (void *)sr_Res(mapped);
}

void glh_sim_free(void *block, size_t bytes)
{
    if (bytes < MAPPED_FROM_BYTES)
        VG_(free)(block);
    else
        VG_(am_munmap_valgrind)((Addr)block, VG_PGROUNDUP(bytes));
}

void *glh_reserve(void *array, uint32_t *capacity, uint32_t count, size_t element_bytes)
{
    if (count <= *capacity)
        return array;
    *capacity = count + count / 4 + 4;
    return VG_(realloc)(GLH_COST_CENTRE, array, *capacity * element_bytes);
}

void glh_widen_brk(void)
{
    if (VG_(am_create_reservation)(BRK_START + VKI_PAGE_SIZE, BRK_BYTES - VKI_PAGE_SIZE, SmLower,
                                   -(SSizeT)VKI_PAGE_SIZE) &&
        !sr_isError(VG_(am_mmap_anon_fixed_client)(BRK_START, VKI_PAGE_SIZE,
                                                   VKI_PROT_READ | VKI_PROT_WRITE)))
        VG_(brk_base) = VG_(brk_limit) = BRK_START;
}

uint64_t glh_monotonic_ns(void)
{
    struct vki_timespec now;
    VG_(clock_gettime)(&now, VKI_CLOCK_MONOTONIC);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The linker sends the core's calls to these. */
UInt __wrap_vgPlain_dmsg(const HChar *format, ...);
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void), __wrap_sanityCheckIRSB(void);
HChar *__wrap_vgPlain_getenv(const HChar *name), *__real_vgPlain_getenv(const HChar *name);

ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allows_valgrinds, Int descriptor);
ULong __real_vgPlain_di_notify_mmap(Addr address, Bool allows_valgrinds, Int descriptor);

bool glh_skips_symbols;

ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allows_valgrinds, Int descriptor)
{
    return glh_skips_symbols ? 0
                             : __real_vgPlain_di_notify_mmap(address, allows_valgrinds, descriptor);
}

/* Lines are looked up afterwards. Valgrind 3.19 is slow to read them, and aborts on clang's. */
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void)
{
}

/* Checking the types of each translation, three times over, is a fifth of the time to make it. */
void __wrap_sanityCheckIRSB(void)
{
}

/* Keeps the core off the network, and leaves the program its variable. */
HChar *__wrap_vgPlain_getenv(const HChar *name)
{
    return VG_(strcmp)(name, "DEBUGINFOD_URLS") == 0 ? NULL : __real_vgPlain_getenv(name);
}

/* The library misuses sigprocmask on purpose, to learn whether it can read an address. */
UInt __wrap_vgPlain_dmsg(const HChar *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    UInt count =
        VG_(strstr)(format, "sigprocmask") ? 0 : VG_(vmessage)(Vg_DebugMsg, format, arguments);
    va_end(arguments);
    return count;
}
