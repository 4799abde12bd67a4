#include "sim/tool/instrument.h"

#include "arch_guest.h"
#include "sim/tool/calls.h"
#include "sim/tool/collect.h"
#include "sim/tool/events.h"
#include "sim/tool/host/prune.h"
#include "sim/tool/host/widen.h"
#include "sim/tool/loading.h"
#include "sim/tool/messages.h"
#include "sim/tool/modules.h"
#include "sim/tool/timing.h"

/* As in Cachegrind, an instruction that saves the whole register file counts as one line. */
enum { MAX_ACCESS_BYTES = 64 };

struct access {
    IRExpr *address; /* NULL for none */
    uint32_t bytes;
    uint8_t kind;
    int frame_step;
};

struct translation {
    IRSB *out;
    const VexGuestLayout *layout;
    IRExpr *cursor;
    uint32_t appended, published, total; /* events since `cursor`, and in all */

    /* The instruction under way. */
    glh_instruction_id place;
    uint64_t next_address;
    bool is_ours, is_first;
    struct access held; /* a load that a store may yet turn into a modify */
};

static bool has_fault_handler;

void glh_instrument_for_faults(void)
{
    if (!has_fault_handler)
        VG_(discard_translations)(0, 1ULL << 48, GLH_COST_CENTRE);
    has_fault_handler = true;
}

static IRExpr *word(uint64_t value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static IRExpr *compute(struct translation *t, IRExpr *value)
{
    IRTemp temporary = newIRTemp(t->out->tyenv, typeOfIRExpr(t->out->tyenv, value));
    addStmtToIRSB(t->out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static IRExpr *load_cursor(struct translation *t)
{
    return compute(t, IRExpr_Load(Iend_LE, Ity_I64, word((uintptr_t)&glh_event_cursor)));
}

static IRExpr *past_events(struct translation *t, size_t more_bytes)
{
    uint64_t offset = t->appended * sizeof(struct glh_sim_event) + more_bytes;
    return compute(t, IRExpr_Binop(Iop_Add64, t->cursor, word(offset)));
}

static void store(struct translation *t, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(t->out, IRStmt_Store(Iend_LE, address, value));
}

static void drain_if_full(struct translation *t)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "glh_events_drain", glh_events_drain, mkIRExprVec_0());
    IRExpr *limit = word((uintptr_t)&glh_events[GLH_BATCH_EVENTS]);
    call->guard = compute(t, IRExpr_Binop(Iop_CmpLE64U, limit, load_cursor(t)));
    addStmtToIRSB(t->out, IRStmt_Dirty(call));
    t->cursor = load_cursor(t);
}

static void append(struct translation *t, const struct glh_site_head *site, IRExpr *value)
{
    tl_assert(++t->total <= GLH_MAX_BLOCK_EVENTS);
    store(t, past_events(t, offsetof(struct glh_sim_event, site)), word((uintptr_t)site));
    store(t, past_events(t, offsetof(struct glh_sim_event, value)), value);
    t->appended++;
}

static void append_access(struct translation *t, struct access access)
{
    uint32_t bytes = VG_MAX(1, VG_MIN(access.bytes, MAX_ACCESS_BYTES));
    append(t, &glh_site_of(t->place, bytes, access.kind, access.frame_step)->head, access.address);
    glh_paths_add_access(access.address, access.kind);
}

static void release_held(struct translation *t)
{
    if (t->held.address)
        append_access(t, t->held);
    t->held.address = NULL;
}

static void add_access(struct translation *t, uint8_t kind, IRExpr *address, Int bytes)
{
    struct access *held = &t->held;
    if ((kind & GLH_WRITE) && held->address && held->kind == GLH_READ &&
        held->bytes == (uint32_t)bytes && eqIRAtom(held->address, address)) {
        held->kind |= GLH_WRITE;
        return;
    }
    release_held(t);
    *held = (struct access){address, (uint32_t)bytes, kind};
}

/* The event is always written, and the cursor steps past it only if the guard holds. */
static void add_guarded(struct translation *t, uint8_t kind, IRExpr *address, Int bytes,
                        IRExpr *guard)
{
    if (guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1) {
        add_access(t, kind, address, bytes);
        return;
    }
    release_held(t);
    IRExpr *without = past_events(t, 0);
    append_access(t, (struct access){address, (uint32_t)bytes, kind});
    t->cursor = compute(t, IRExpr_ITE(guard, past_events(t, 0), without));
    t->appended = 0;
    t->published = UINT32_MAX;
}

/* The cursor takes the event in only if the batch is timed, and the next event overwrites it if the
 * exit is not taken. */
static void publish_with_path(struct translation *t, const struct glh_path_site *site)
{
    store(t, past_events(t, offsetof(struct glh_sim_event, site)), word((uintptr_t)site));
    if (site->path.is_indirect)
        store(t, past_events(t, offsetof(struct glh_sim_event, value)), t->out->next);
    IRExpr *bytes =
        compute(t, IRExpr_Load(Iend_LE, Ity_I64, word((uintptr_t)&glh_path_event_bytes)));
    store(t, word((uintptr_t)&glh_event_cursor),
          compute(t, IRExpr_Binop(Iop_Add64, past_events(t, 0), bytes)));
    t->published = UINT32_MAX;
}

/* Call wherever the superblock can be left: at a side exit, or for NULL at its end. */
static void publish(struct translation *t, const IRStmt *exit)
{
    release_held(t);
    const struct glh_path_site *path = glh_paths_add_exit(exit);
    if (path) {
        publish_with_path(t, path);
        return;
    }
    if (t->published != t->appended)
        store(t, word((uintptr_t)&glh_event_cursor), past_events(t, 0));
    t->published = t->appended;
}

static void count_operation(struct glh_operations *operations, const IRTypeEnv *types,
                            const IRStmt *statement)
{
    const IRExpr *value = statement->tag == Ist_WrTmp   ? statement->Ist.WrTmp.data
                          : statement->tag == Ist_Store ? statement->Ist.Store.data
                                                        : NULL;
    if (!value)
        return;
    uint8_t *counts = operations->counts[typeOfIRExpr(types, value) - Ity_INVALID];
    IRExprTag tag = value->tag;
    counts[GLH_STORES] += statement->tag == Ist_Store;
    counts[GLH_LOADS] += tag == Iex_Load;
    counts[GLH_ARITHMETIC] +=
        tag == Iex_Unop || tag == Iex_Binop || tag == Iex_Triop || tag == Iex_Qop || tag == Iex_ITE;
}

static void add_fetch(struct translation *t, const IRSB *in, Int mark)
{
    struct glh_operations operations = {0};
    for (Int i = mark + 1; i < in->stmts_used && in->stmts[i]->tag != Ist_IMark; i++)
        count_operation(&operations, in->tyenv, in->stmts[i]);
    append(t, glh_fetch_site_of(t->place, in->stmts[mark]->Ist.IMark.len, &operations),
           t->is_first ? compute(t, IRExpr_Get(t->layout->offset_SP, Ity_I64)) : word(0));
    t->is_first = false;
}

static void start_instruction(struct translation *t, const IRSB *in, Int mark)
{
    release_held(t);
    uint64_t address = in->stmts[mark]->Ist.IMark.addr;
    const struct glh_guest_module *module = glh_module_at(address);
    t->place = glh_instruction_at(module ? module->number : 0, address);
    t->next_address = address + in->stmts[mark]->Ist.IMark.len;
    /* What our own work runs is left out as it runs, since the program may come to run it too. */
    t->is_ours =
        module && (module->is_ours || (module->is_only_for_us && !glh_run.thread->own_work));
    glh_paths_add_instruction(t->is_ours ? 0 : t->place);
    if (glh_run_follows_code() && !t->is_ours)
        add_fetch(t, in, mark);
}

static void add_branch(struct translation *t, const IRStmt *exit)
{
    if (!glh_run.counts_calls || t->is_ours || exit->Ist.Exit.jk != Ijk_Boring)
        return;
    /* Valgrind may have turned the condition round, to leave when the branch is not taken. */
    IRExpr *taken = exit->Ist.Exit.guard;
    if (exit->Ist.Exit.dst->Ico.U64 == t->next_address)
        taken = compute(t, IRExpr_Unop(Iop_Not1, taken));
    release_held(t);
    append(t, glh_branch_site_of(GLH_SITE_BRANCH, t->place),
           compute(t, IRExpr_Unop(Iop_1Uto64, taken)));
}

static void add_indirect_branch(struct translation *t)
{
    IRJumpKind kind = t->out->jumpkind;
    if (!glh_run.predicts_branches || t->is_ours || t->out->next->tag == Iex_Const ||
        (kind != Ijk_Boring && kind != Ijk_Call))
        return;
    release_held(t);
    append(t, glh_branch_site_of(GLH_SITE_INDIRECT, t->place), t->out->next);
}

static void leave_toggles(uint64_t stack_pointer)
{
    glh_events_stop();
    glh_collect_leave(stack_pointer);
    glh_events_start();
}

static void enter_toggle(uint64_t function, uint64_t stack_pointer)
{
    glh_events_stop();
    glh_collect_enter(function, stack_pointer);
    glh_events_start();
}

/* Going by the stack pointer covers returns, longjmp and exceptions alike. */
static void add_toggles(struct translation *t, uint64_t address)
{
    IRExpr *pointer = compute(t, IRExpr_Get(t->layout->offset_SP, Ity_I64));
    IRExpr *limit = compute(t, IRExpr_Load(Iend_LE, Ity_I64, word((uintptr_t)&glh_collect_limit)));
    IRDirty *call = unsafeIRDirty_0_N(0, "leave_toggles", leave_toggles, mkIRExprVec_1(pointer));
    call->guard = compute(t, IRExpr_Binop(Iop_CmpLT64U, limit, pointer));
    addStmtToIRSB(t->out, IRStmt_Dirty(call));
    if (glh_collect_is_toggle(address))
        addStmtToIRSB(t->out,
                      IRStmt_Dirty(unsafeIRDirty_0_N(0, "enter_toggle", enter_toggle,
                                                     mkIRExprVec_2(word(address), pointer))));
}

static Int bytes_of(const struct translation *t, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(t->out->tyenv, value));
}

static void add_guarded_load(struct translation *t, const IRLoadG *load)
{
    IRType result, loaded;
    typeOfIRLoadGOp(load->cvt, &result, &loaded);
    add_guarded(t, GLH_READ, load->addr, sizeofIRType(loaded), load->guard);
}

static void add_helper_access(struct translation *t, const IRDirty *call)
{
    uint8_t kind =
        (call->mFx != Ifx_Write ? GLH_READ : 0) | (call->mFx != Ifx_Read ? GLH_WRITE : 0);
    if (call->mFx != Ifx_None)
        add_guarded(t, kind, call->mAddr, call->mSize, call->guard);
}

static void add_accesses(struct translation *t, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        if (value->tag == Iex_Load)
            add_access(t, GLH_READ, value->Iex.Load.addr, bytes_of(t, value));
        break;
    }
    case Ist_Store:
        add_access(t, GLH_WRITE, statement->Ist.Store.addr, bytes_of(t, statement->Ist.Store.data));
        break;
    case Ist_LoadG:
        add_guarded_load(t, statement->Ist.LoadG.details);
        break;
    case Ist_StoreG: {
        const IRStoreG *guarded = statement->Ist.StoreG.details;
        add_guarded(t, GLH_WRITE, guarded->addr, bytes_of(t, guarded->data), guarded->guard);
        break;
    }
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        add_access(t, GLH_READ | GLH_WRITE, swap->addr,
                   bytes_of(t, swap->dataLo) * (swap->dataHi ? 2 : 1));
        break;
    }
    case Ist_Dirty:
        add_helper_access(t, statement->Ist.Dirty.details);
        break;
    case Ist_AbiHint:
        /* Only calls and returns have one, after their access to the return address. */
        t->held.frame_step = t->held.kind == GLH_READ ? -1 : 1;
        glh_loading_note_call(t->next_address);
        break;
    default:
        break;
    }
}

static void warn_if_undecodable(struct translation *t)
{
    const IRExpr *next = t->out->next;
    if (t->out->jumpkind == Ijk_NoDecode && next->tag == Iex_Const &&
        !glh_is_trap(next->Iex.Const.con->Ico.U64))
        addStmtToIRSB(t->out,
                      IRStmt_Dirty(unsafeIRDirty_0_N(0, "glh_say_undecodable", glh_say_undecodable,
                                                     mkIRExprVec_1(t->out->next))));
}

IRSB *glh_instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                     const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                     IRType host_word)
{
    (void)extents, (void)host, (void)guest_word, (void)host_word;
    glh_loading_note_block(closure->readdr);
    glh_modules_note_block(closure->readdr);
    glh_prune_register_writes(in, layout, has_fault_handler);
    struct translation t = {deepCopyIRSBExceptStmts(in), layout, .is_first = true};
    Int i = 0;
    for (; i < in->stmts_used && in->stmts[i]->tag != Ist_IMark; i++)
        addStmtToIRSB(t.out, in->stmts[i]);
    if (glh_collect_has_functions())
        add_toggles(&t, closure->readdr);
    drain_if_full(&t);
    glh_paths_begin(in, layout);
    for (; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_IMark) {
            start_instruction(&t, in, i);
        } else if (statement->tag == Ist_Exit) {
            add_branch(&t, statement);
            publish(&t, statement);
        } else if (!t.is_ours) {
            add_accesses(&t, statement);
        }
        glh_paths_add_statement(statement);
        if (statement->tag != Ist_NoOp)
            glh_add_widened(t.out, statement);
    }
    add_indirect_branch(&t);
    publish(&t, NULL);
    warn_if_undecodable(&t);
    return t.out;
}
