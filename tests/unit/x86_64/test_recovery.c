/* Each rule of address recovery, on real registers: a few instructions are single-stepped to the
 * place where an interrupt would find them, and recovery is given the signal's context. */
#include <Zydis/Zydis.h>
#include <asm/processor-flags.h>
#include <glib.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "sampler/memory.h"
#include "sampler/path.h"
#include "sampler/recovery.h"
#include "sampler/sampler.h"
#include "tests/unit/unit.h"

/* %rdi points to this, and %rsi is 5. */
static struct memory {
    void *links[128];      /* at 0: each points 4 further */
    uint32_t numbers[256]; /* at 1024: each is its index plus 3 */
} memory __attribute__((used, aligned(64)));
static __thread long thread_cell __attribute__((used));

enum origin { IN_MEMORY, IN_STACK, IN_THREAD_CELL };

struct rule {
    const char *name;
    const struct {
        const char *start, *stalled, *sampled, *end;
    } * code;
    enum glh_recovery recovery;
    int64_t offset; /* of the address, from the origin */
    unsigned access, width;
    enum origin origin;
    unsigned skipped_visits; /* to the sampled instruction */
    unsigned pick;
    unsigned repeats_done; /* by the sampled rep */
    bool resuming;         /* the resume flag is set */
    bool needs_avx2, needs_avx512;
    bool stays;    /* it cannot be moved to another address */
    bool confined; /* as under a seccomp filter */
};

#define STALLS "8: "
#define SAMPLED "9: "
#define EXACT GLH_ADDRESS_EXACT
#define RECOMPUTED GLH_ADDRESS_RECOMPUTED
#define CHASED GLH_ADDRESS_CHASED
#define OBJECT_ONLY GLH_ADDRESS_OBJECT_ONLY
#define BOTH (GLH_READ | GLH_WRITE)

static GArray *rules;

#define RULE(name, text, ...)                                                                      \
    __asm__(".pushsection .text; 6: .cfi_startproc; " text "; ret; .cfi_endproc; 7: .popsection\n" \
            ".pushsection .data; .globl " #name "; " #name ": .quad 6b, 8b, 9b, 7b; .popsection"); \
    extern const char name[];                                                                      \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        rules = rules ?: g_array_new(false, false, sizeof(struct rule));                           \
        g_array_append_vals(rules, &(struct rule){#name, (const void *)(name), __VA_ARGS__}, 1);   \
    }

#include "tests/unit/x86_64/recovery_rules.h"

static struct {
    const struct rule *rule;
    const char *sampled;
    unsigned visits;
    uint64_t entry_stack;
    struct glh_raw_sample sample;
} run;

/* Processors differ in where they stop a rep, so its state is worked out here. */
static void advance_string(greg_t *registers)
{
    greg_t bytes = (greg_t)run.rule->repeats_done * run.rule->width;
    registers[REG_RCX] -= run.rule->repeats_done;
    registers[REG_RSI] += registers[REG_EFL] & X86_EFLAGS_DF ? -bytes : bytes;
    registers[REG_RDI] += registers[REG_EFL] & X86_EFLAGS_DF ? -bytes : bytes;
}

static void on_step(G_GNUC_UNUSED int number, G_GNUC_UNUSED siginfo_t *info, void *context)
{
    ucontext_t seen = *(ucontext_t *)context;
    greg_t *registers = seen.uc_mcontext.gregs;
    if (registers[REG_RIP] + (run.rule->code->sampled - run.rule->code->start) ==
            (greg_t)run.sampled &&
        !run.entry_stack)
        run.entry_stack = registers[REG_RSP];
    if (registers[REG_RIP] != (greg_t)run.sampled || run.visits++ != run.rule->skipped_visits)
        return;
    registers[REG_EFL] = (registers[REG_EFL] & ~X86_EFLAGS_RF) | run.rule->resuming * X86_EFLAGS_RF;
    advance_string(registers);
    glh_recover(&seen, run.rule->pick, &run.sample);
}

static void step_through(const char *start)
{
    for (size_t i = 0; i < G_N_ELEMENTS(memory.links); i++)
        memory.links[i] = &memory.links[(i + 4) % G_N_ELEMENTS(memory.links)];
    for (size_t i = 0; i < G_N_ELEMENTS(memory.numbers); i++)
        memory.numbers[i] = i + 3;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | X86_EFLAGS_TF);
    ((void (*)(void *, long))start)(&memory, 5);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~X86_EFLAGS_TF);
}

static void check_at(const struct rule *rule, const char *start)
{
    run = (__typeof__(run)){rule, start + (rule->code->sampled - rule->code->start)};
    glh_allow_risky_calls(!rule->confined);
    step_through(start);
    assert_true(run.visits > rule->skipped_visits);
    assert_int_equal(run.sample.recovery, rule->recovery);
    assert_int_equal(run.sample.instruction - (uint64_t)start,
                     rule->code->stalled - rule->code->start);
    const uint64_t origins[] = {(uint64_t)&memory, run.entry_stack, (uint64_t)&thread_cell};
    bool has_address = rule->recovery >= EXACT && rule->recovery <= OBJECT_ONLY;
    assert_int_equal(run.sample.address - (has_address ? origins[rule->origin] : 0), rule->offset);
    assert_int_equal(run.sample.access, rule->access);
    assert_int_equal(run.sample.width, rule->width);
}

/* A page between two that cannot be read. */
static char *lone_page(void)
{
    char *pages = mmap(NULL, 3 * glh_page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(
        mprotect(pages + glh_page_bytes(), glh_page_bytes(), PROT_READ | PROT_WRITE | PROT_EXEC),
        0);
    return pages + glh_page_bytes();
}

/* Afresh, from the cache, and as generated code, which has no function's start to decode from. */
static void rule_holds(void **state)
{
    const struct rule *rule = *state;
    if ((rule->needs_avx2 && !__builtin_cpu_supports("avx2")) ||
        (rule->needs_avx512 && !__builtin_cpu_supports("avx512vl")))
        skip();
    check_at(rule, rule->code->start);
    check_at(rule, rule->code->start);
    if (rule->stays)
        return;
    size_t bytes = rule->code->end - rule->code->start;
    char *page = memset(lone_page(), 0xcc, glh_page_bytes());
    check_at(rule, memcpy(page + glh_page_bytes() - bytes, rule->code->start, bytes));
}

static struct glh_raw_sample recover_at(const void *address, uint64_t flags, GRand *random)
{
    ucontext_t context = {0};
    for (int i = 0; random && i < REG_RIP; i++)
        context.uc_mcontext.gregs[i] = (greg_t)address + g_rand_int_range(random, -9000, 9000);
    context.uc_mcontext.gregs[REG_RIP] = (greg_t)address;
    context.uc_mcontext.gregs[REG_EFL] = (greg_t)flags;
    struct glh_raw_sample sample = {0};
    glh_recover(&context, 0, &sample);
    return sample;
}

static void unreadable_code_is_undecodable(G_GNUC_UNUSED void **state)
{
    char *page = lone_page();
    munmap(page, glh_page_bytes());
    const void *places[] = {NULL, page - 8, page + 8, (void *)-4096L};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        assert_int_equal(recover_at(places[i], 0, NULL).recovery, GLH_LOST_UNDECODABLE);
        assert_int_equal(recover_at(places[i], X86_EFLAGS_RF, NULL).recovery, GLH_LOST_UNDECODABLE);
    }
}

static void random_bytes_are_survived(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    char *page = lone_page();
    unsigned found[GLH_RECOVERY_COUNT] = {0};
    glh_allow_risky_calls(true);
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < GLH_SMALLEST_PAGE; i++)
            page[i] = (char)g_rand_int(random);
        for (int i = 0; i < GLH_SMALLEST_PAGE; i++)
            found[recover_at(page + i, g_rand_int(random), random).recovery]++;
    }
    assert_true(found[EXACT] && found[GLH_NO_MEMORY_ACCESS] && found[GLH_LOST_AFTER_BRANCH]);
}

static void module_code_that_is_hidden_after_caching_is_not_read(G_GNUC_UNUSED void **state)
{
    static uint8_t code[GLH_LARGEST_PAGE] __attribute__((aligned(GLH_LARGEST_PAGE)));
    memset(code, 0x50, sizeof code); /* push %rax */
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    assert_int_equal(recover_at(code + 2048, 0, random).recovery, EXACT);
    mprotect(code, sizeof code, PROT_NONE);
    assert_int_equal(recover_at(code + 2048, 0, random).recovery, GLH_LOST_UNDECODABLE);
}

static void unloaded_code_is_forgotten(G_GNUC_UNUSED void **state)
{
    static uint8_t code[256];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    memset(code, 0x90, sizeof code); /* nop */
    assert_int_equal(recover_at(code + 128, 0, random).recovery, GLH_NO_MEMORY_ACCESS);
    memset(code, 0x50, sizeof code);
    assert_int_equal(recover_at(code + 128, 0, random).recovery, GLH_NO_MEMORY_ACCESS);
    glh_sampling_forget_code();
    assert_int_equal(recover_at(code + 128, 0, random).recovery, EXACT);
}

/* More addresses than the cache has slots, so that threads overwrite what others are reading. */
static void *look_up_many(void *code)
{
    uintptr_t wrong = 0;
    for (int round = 0; round < 3; round++) {
        for (uint64_t at = (uint64_t)code + 64; at < (uint64_t)code + 4096; at++)
            wrong += glh_cached_path_to(at, 0).steps[0] != at - 1;
    }
    return (void *)wrong;
}

static void threads_share_the_cache(G_GNUC_UNUSED void **state)
{
    static uint8_t code[3 * 4096]; /* with margins, since other data could pass for jumps */
    memset(code, 0x90, sizeof code);
    GThread *other = g_thread_new(NULL, look_up_many, code + 4096);
    assert_null(look_up_many(code + 4096));
    assert_null(g_thread_join(other));
}

/* In a thread of its own, since a filter is for life. */
static void *read_under_new_filter(void *cell)
{
    struct sock_filter allow_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &allow_all});
    return glh_copy_anywhere((uint64_t)cell, 8, &(uint64_t){0}) ? cell : NULL;
}

static void unseen_filter_ends_reading_anywhere(G_GNUC_UNUSED void **state)
{
    if (prctl(PR_GET_SECCOMP))
        skip();
    glh_allow_risky_calls(true);
    assert_true(glh_copy_anywhere((uint64_t)&memory, 8, &(uint64_t){0}));
    assert_null(g_thread_join(g_thread_new(NULL, read_under_new_filter, &memory)));
}

int main(void)
{
    ZydisGetVersion(); /* the sampler's own references are weak, and would not link it */
    const struct CMUnitTest others[] = {
        cmocka_unit_test(unreadable_code_is_undecodable),
        cmocka_unit_test(random_bytes_are_survived),
        cmocka_unit_test(module_code_that_is_hidden_after_caching_is_not_read),
        cmocka_unit_test(unloaded_code_is_forgotten),
        cmocka_unit_test(threads_share_the_cache),
        cmocka_unit_test(unseen_filter_ends_reading_anywhere),
    };
    struct CMUnitTest by_rule[rules->len];
    for (guint i = 0; i < rules->len; i++) {
        struct rule *rule = &g_array_index(rules, struct rule, i);
        by_rule[i] = (struct CMUnitTest){rule->name, rule_holds, .initial_state = rule};
    }
    return cmocka_run_group_tests(by_rule, NULL, NULL) + cmocka_run_group_tests(others, NULL, NULL);
}
