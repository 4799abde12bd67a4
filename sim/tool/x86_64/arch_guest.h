/* What the tool needs to know of the program's processor. */
#pragma once
#include "sim/tool/host/core.h"

#include <libvex_guest_amd64.h>

#define GLH_THREAD_POINTER_REGISTER offsetof(VexGuestAMD64State, guest_FS_CONST)
#define GLH_UNDECODABLE_ADVICE                                                                     \
    "most likely of AVX-512; rebuild it with -march=x86-64-v3, or add -mno-avx512f"

/* Those that the loader makes and that not every processor has. */
#define GLH_LOADER_SYSTEM_CALLS __NR_access, __NR_arch_prctl, __NR_readlink, __NR_stat

/* glibc's struct pthread, which starts at the thread pointer. */
enum { GLH_THREAD_CONTROL_BYTES = 2304 };

/* Static thread-local data lies below the thread pointer. */
static inline uint64_t glh_tls_start(uint64_t thread_pointer, uint64_t offset)
{
    return thread_pointer - offset;
}

/* `ud2`, which is meant to fault. */
static inline bool glh_is_trap(uint64_t address)
{
    return VG_(am_is_valid_for_client)(address, 2, VKI_PROT_READ) &&
           VG_(memcmp)((const void *)address, "\x0f\x0b", 2) == 0;
}

/* Where a byte of the guest's state lies within its vector register, or -1 if it is in none. */
static inline int glh_offset_in_vector(int offset)
{
    int first = offsetof(VexGuestAMD64State, guest_YMM0);
    int end = offsetof(VexGuestAMD64State, guest_YMM16);
    return offset >= first && offset < end ? (offset - first) % (int)sizeof(U256) : -1;
}
