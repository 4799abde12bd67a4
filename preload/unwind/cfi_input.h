/* Reads the encodings of .eh_frame. After any error the input is empty and gives zeros. */
#pragma once
#include <dwarf.h>
#include <stdbool.h>
#include <stdint.h>

struct glh_cfi_input {
    uintptr_t at, end;
    bool failed;
};

static inline uint64_t glh_cfi_fail(struct glh_cfi_input *in)
{
    in->at = in->end;
    in->failed = true;
    return 0;
}

/* Passes over some bytes, and returns them as an input of their own. */
static inline struct glh_cfi_input glh_cfi_take(struct glh_cfi_input *in, uint64_t bytes)
{
    if (bytes > in->end - in->at)
        glh_cfi_fail(in);
    if (in->failed)
        return *in;
    in->at += bytes;
    return (struct glh_cfi_input){in->at - bytes, in->at};
}

static inline uint64_t glh_cfi_unsigned(struct glh_cfi_input *in, unsigned bytes)
{
    struct glh_cfi_input field = glh_cfi_take(in, bytes);
    uint64_t value = 0;
    while (field.end > field.at)
        value = value << 8 | *(const uint8_t *)--field.end;
    return value;
}

static inline uint64_t glh_cfi_leb128(struct glh_cfi_input *in, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = glh_cfi_unsigned(in, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && byte & 0x40 ? value | ~(uint64_t)0x7f << shift : value;
    }
    return glh_cfi_fail(in);
}

static inline uint64_t glh_cfi_uleb(struct glh_cfi_input *in)
{
    return glh_cfi_leb128(in, false);
}

static inline int64_t glh_cfi_sleb(struct glh_cfi_input *in)
{
    return (int64_t)glh_cfi_leb128(in, true);
}

static inline struct glh_cfi_input glh_cfi_block(struct glh_cfi_input *in)
{
    return glh_cfi_take(in, glh_cfi_uleb(in));
}

static inline uintptr_t glh_cfi_pointer(struct glh_cfi_input *in, unsigned encoding)
{
    uintptr_t origin = (encoding & 0x70) == DW_EH_PE_pcrel ? in->at : 0;
    switch (encoding & 0x0f) {
    case DW_EH_PE_udata4:
        return origin + glh_cfi_unsigned(in, 4);
    case DW_EH_PE_sdata4:
        return origin + (int32_t)glh_cfi_unsigned(in, 4);
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return origin + glh_cfi_unsigned(in, 8);
    default:
        return glh_cfi_fail(in);
    }
}
