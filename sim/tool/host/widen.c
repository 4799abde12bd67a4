#include "sim/tool/host/widen.h"

#include "arch_guest.h"

enum { HALF_BYTES = 8 };

static IRExpr *compute(IRSB *block, IRExpr *value)
{
    IRTemp temporary = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, value));
    addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

/* A vector with this number in its lowest lane, and zeros above. */
static IRExpr *as_vector(IRSB *block, IRExpr *number)
{
    bool is_long = typeOfIRExpr(block->tyenv, number) == Ity_I64;
    return compute(block, IRExpr_Unop(is_long ? Iop_64UtoV128 : Iop_32UtoV128, number));
}

static IRExpr *with_lowest_lane(IRSB *block, Int offset, IRExpr *number, bool is_long)
{
    IRExpr *lane = as_vector(block, IRExpr_Const(is_long ? IRConst_U64(~0ULL) : IRConst_U32(~0U)));
    IRExpr *others = compute(block, IRExpr_Unop(Iop_NotV128, lane));
    IRExpr *old = compute(block, IRExpr_Get(offset, Ity_V128));
    IRExpr *kept = compute(block, IRExpr_Binop(Iop_AndV128, old, others));
    return compute(block, IRExpr_Binop(Iop_OrV128, kept, as_vector(block, number)));
}

static IRExpr *with_upper_half(IRSB *block, Int offset, IRExpr *number)
{
    IRExpr *old = compute(block, IRExpr_Get(offset, Ity_V128));
    return compute(block, IRExpr_Binop(Iop_InterleaveLO64x2, as_vector(block, number), old));
}

void glh_add_widened(IRSB *block, IRStmt *statement)
{
    Int within = statement->tag == Ist_Put ? glh_offset_in_vector(statement->Ist.Put.offset) : -1;
    IRExpr *number = within >= 0 ? statement->Ist.Put.data : NULL;
    IRType type = number ? typeOfIRExpr(block->tyenv, number) : Ity_INVALID;
    bool is_long = type == Ity_I64 || type == Ity_F64;
    if (is_long ? within != 0 && within != HALF_BYTES : type != Ity_I32 || within != 0) {
        addStmtToIRSB(block, statement);
        return;
    }
    if (type == Ity_F64)
        number = compute(block, IRExpr_Unop(Iop_ReinterpF64asI64, number));
    Int offset = statement->Ist.Put.offset - within;
    addStmtToIRSB(block,
                  IRStmt_Put(offset, within ? with_upper_half(block, offset, number)
                                            : with_lowest_lane(block, offset, number, is_long)));
}
