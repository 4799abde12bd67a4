#include "sim/tool/host/prune.h"

enum { MAX_STATE_BYTES = 2048, WORD_BITS = 64 };

/* The bytes of the guest's state that a later statement overwrites unread. */
struct dead_bytes {
    uint64_t bits[MAX_STATE_BYTES / WORD_BITS];
};

/* Returns whether all of them were dead before. */
static bool mark(struct dead_bytes *dead, Int offset, Int bytes, bool is_dead)
{
    bool was_dead = true;
    for (Int end = offset + bytes; offset < end;) {
        Int count = VG_MIN(end - offset, WORD_BITS - offset % WORD_BITS);
        uint64_t mask = ~0ULL >> (WORD_BITS - count) << offset % WORD_BITS;
        uint64_t *word = &dead->bits[offset / WORD_BITS];
        was_dead &= (*word & mask) == mask;
        *word = is_dead ? *word | mask : *word & ~mask;
        offset += count;
    }
    return was_dead;
}

/* Notes what an expression reads, and returns whether it can fault. */
static bool note_reads(struct dead_bytes *dead, const IRExpr *value)
{
    if (value->tag == Iex_Get)
        mark(dead, value->Iex.Get.offset, sizeofIRType(value->Iex.Get.ty), false);
    if (value->tag == Iex_GetI) {
        const IRRegArray *array = value->Iex.GetI.descr;
        mark(dead, array->base, array->nElems * sizeofIRType(array->elemTy), false);
    }
    return value->tag == Iex_Load;
}

void glh_prune_register_writes(IRSB *block, const VexGuestLayout *layout, bool is_precise)
{
    tl_assert(layout->total_sizeB <= MAX_STATE_BYTES);
    struct dead_bytes dead = {0};
    mark(&dead, block->offsIP, layout->sizeof_IP, true);
    for (Int i = block->stmts_used - 1; i >= 0; i--) {
        const IRStmt *statement = block->stmts[i];
        bool can_fault = false;
        switch (statement->tag) {
        case Ist_Put:
            if (mark(&dead, statement->Ist.Put.offset,
                     sizeofIRType(typeOfIRExpr(block->tyenv, statement->Ist.Put.data)), true))
                block->stmts[i] = IRStmt_NoOp();
            break;
        case Ist_WrTmp:
            can_fault = note_reads(&dead, statement->Ist.WrTmp.data);
            break;
        case Ist_Store:
        case Ist_StoreG:
        case Ist_LoadG:
            can_fault = true;
            break;
        case Ist_Exit: {
            /* A side exit sets the instruction pointer itself. */
            bool is_dead = mark(&dead, layout->offset_IP, layout->sizeof_IP, false);
            dead = (struct dead_bytes){0};
            mark(&dead, layout->offset_IP, layout->sizeof_IP, is_dead);
            break;
        }
        case Ist_NoOp:
        case Ist_IMark:
        case Ist_AbiHint:
        case Ist_PutI:
            break;
        default:
            dead = (struct dead_bytes){0};
        }
        if (can_fault && is_precise)
            dead = (struct dead_bytes){0};
        else if (can_fault)
            mark(&dead, layout->offset_SP, layout->sizeof_SP, false);
    }
}
