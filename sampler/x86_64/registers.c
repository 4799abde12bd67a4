#include "sampler/x86_64/registers.h"

#include <cpuid.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

/* The parts of an XSAVE area, which splits a vector register three ways. */
enum part { XMM = 1, YMM_HIGH = 2, ZMM_HIGH = 6, ZMM_16_TO_31 = 7 };
enum { XMM_OFFSET = 160, KERNEL_NOTES_OFFSET = 464, PARTS_IN_USE_OFFSET = 512 };

uint64_t glh_saved_register(const ucontext_t *context, ZydisRegister reg)
{
    static const uint8_t places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                     REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15};
    unsigned number = reg - ZYDIS_REGISTER_RAX;
    return number < sizeof places ? context->uc_mcontext.gregs[places[number]] : 0;
}

/* Intel and AMD place the parts differently. Asking is slow in a virtual machine. */
static unsigned offset_of(enum part part)
{
    static atomic_uint offsets[ZMM_16_TO_31 + 1] = {[XMM] = XMM_OFFSET};
    if (!offsets[part]) {
        unsigned bytes, offset, unused[2];
        __cpuid_count(0xd, part, bytes, offset, unused[0], unused[1]);
        offsets[part] = offset;
    }
    return offsets[part];
}

static enum part locate(unsigned vector, unsigned byte, unsigned *offset)
{
    if (vector >= 16) {
        *offset = (vector - 16) * 64 + byte;
        return ZMM_16_TO_31;
    }
    *offset = byte >= 32 ? vector * 32 + byte - 32 : vector * 16 + byte % 16;
    return byte >= 32 ? ZMM_HIGH : byte >= 16 ? YMM_HIGH : XMM;
}

bool glh_saved_element(const ucontext_t *context, ZydisRegister vector, unsigned element,
                       unsigned bytes, int64_t *value)
{
    const char *area = (const char *)context->uc_mcontext.fpregs;
    if (!area)
        return false;
    const struct _fpx_sw_bytes *notes = (const void *)(area + KERNEL_NOTES_OFFSET);
    unsigned offset;
    enum part part = locate(ZydisRegisterGetId(vector), element * bytes, &offset);
    if (notes->magic1 != FP_XSTATE_MAGIC1 || !(notes->xstate_bv >> part & 1))
        return false;
    *value = 0;
    if (area[PARTS_IN_USE_OFFSET] >> part & 1) /* a part that is all zeros may not be written */
        memcpy(value, area + offset_of(part) + offset, bytes);
    if (bytes == sizeof(int32_t))
        *value = (int32_t)*value;
    return true;
}
