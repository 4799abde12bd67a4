#include "scenario.h"

#include <ucontext.h>

static volatile sig_atomic_t handled;

static void on_fibre(void)
{
    churn(20);
    handled++;
}

SCENARIO(fibres_come_and_go)
{
    churn(1);
    for (int round = 0; round < 60; round++) {
        static ucontext_t home, fibre;
        size_t bytes = (size_t)(1 + round % 3) * 4096;
        getcontext(&fibre);
        fibre.uc_stack = (stack_t){.ss_sp = fenced(bytes), .ss_size = bytes};
        fibre.uc_link = &home;
        makecontext(&fibre, on_fibre, 0);
        swapcontext(&home, &fibre);
        munmap(fibre.uc_stack.ss_sp, bytes);
    }
    SHOW(handled);
}

/* As in many fiber libraries, its unwind table leads on past the top of the new stack. */
void call_on_stack(void (*function)(void), void *top);
__asm__(".text\n call_on_stack: .cfi_startproc\n push %rbx\n .cfi_def_cfa_offset 16\n"
        "mov %rsp, %rbx\n mov %rsi, %rsp\n call *%rdi\n mov %rbx, %rsp\n pop %rbx\n ret\n"
        ".cfi_endproc\n");

enum { PART_BYTES = 256 * 1024 };

static void *lose_a_neighbour(void *area)
{
    char *top = (char *)area + PART_BYTES;
    for (int round = 0; round < 40; round++) {
        call_on_stack(on_fibre, top);
        if (round == 10)
            mprotect(top, PART_BYTES, PROT_NONE);
    }
    return NULL;
}

SCENARIO(the_memory_above_a_fibre_goes)
{
    lose_a_neighbour(fenced(2 * PART_BYTES));
    SHOW(handled);
}

SCENARIO(a_fibre_lies_below_a_thread_with_no_guard)
{
    char *area = fenced(3 * PART_BYTES);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, area + 2 * PART_BYTES, PART_BYTES);
    pthread_create(&thread, &attributes, lose_a_neighbour, area);
    pthread_join(thread, NULL);
    SHOW(handled);
}

static void look_at_own_stack(int number)
{
    stack_t now;
    SPEND (0.02)
        USE(number);
    sigaltstack(NULL, &now);
    handled =
        now.ss_flags == SS_ONSTACK && (size_t)((char *)&now - (char *)now.ss_sp) < now.ss_size;
    handled += sigaltstack(&now, NULL) * errno;
}

SCENARIO(the_alternate_stack_is_the_programs)
{
    stack_t now, own = {.ss_sp = fenced(65536), .ss_size = 65536};
    SHOW((sigaltstack(&own, &now), now.ss_flags));
    handle(SIGUSR1, look_at_own_stack, SA_ONSTACK);
    raise(SIGUSR1);
    SHOW(handled);
    SHOW(sigaltstack(&(stack_t){.ss_sp = own.ss_sp, .ss_size = 100}, NULL) * errno);
    SHOW(sigaltstack((stack_t *)8, NULL) * errno);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    munmap(own.ss_sp, own.ss_size);
    churn(600);
    SHOW((sigaltstack(NULL, &now), now.ss_flags));
}

/* Both call malloc with 1 for a frame pointer. The first one's unwind table says that its frame is
 * a gigabyte long; the second is copied to where there is no table. */
void *mislead(size_t bytes, void *(*allocate)(size_t));
extern const char mislead_end[];
__asm__(".text\n mislead: .cfi_startproc\n push %rbp\n .cfi_def_cfa_offset 0x40000000\n"
        "mov $1, %ebp\n mov $3000, %ecx\n 1: dec %ecx\n jnz 1b\n call *%rsi\n pop %rbp\n ret\n"
        ".cfi_endproc\n mislead_end:\n");

static void allocate_through(__typeof__(mislead) *code)
{
    int blocks = 0;
    for (int round = 0; round < 40000; round++) {
        void *block = code(32, malloc);
        blocks += block != NULL;
        free(block);
    }
    SHOW(blocks);
}

SCENARIO(an_unwind_table_is_wrong)
{
    allocate_through(mislead);
}

SCENARIO(code_is_generated)
{
    char *code = memcpy(fenced(4096), (void *)mislead, (size_t)(mislead_end - (char *)mislead));
    mprotect(code, 4096, PROT_READ | PROT_EXEC);
    allocate_through((__typeof__(mislead) *)code);
}

static void compute_with_locals(int number)
{
    volatile char locals[2000] = {0};
    SPEND (0.05)
        locals[0] = locals[sizeof locals - 1] = (char)number;
    handled += locals[0] == number;
}

SCENARIO(a_handler_nearly_fills_its_alternate_stack)
{
    size_t bytes = (2 * (size_t)sysconf(_SC_MINSIGSTKSZ) + 255) & ~(size_t)255;
    struct sigaction action;
    SPEND (0.02)
        USE(bytes);
    handle(SIGUSR1, compute_with_locals, SA_ONSTACK);
    sigaltstack(&(stack_t){.ss_sp = fenced(32768), .ss_size = bytes}, NULL);
    handle(SIGUSR2, compute_with_locals, SA_ONSTACK);
    SHOW(raise(SIGUSR1) + raise(SIGUSR2) + handled);
    SHOW((sigaction(SIGUSR1, NULL, &action), action.sa_mask.__val[0]));
}

SCENARIO(an_alternate_stack_is_freed_and_not_disabled)
{
    enum { BYTES = 70000 };
    void *stack = malloc(BYTES);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = BYTES}, NULL);
    free(stack);
    volatile char *reused = calloc(1, BYTES);
    churn(1000);
    int written = 0;
    for (int i = 0; i < BYTES; i++)
        written += reused[i] != 0;
    SHOW(written);
}

static ucontext_t scheduler, preempted;

static void switch_away(int number)
{
    volatile char locals[3000];
    memset((char *)locals, number, sizeof locals);
    swapcontext(&preempted, &scheduler);
    for (size_t i = 0; i < sizeof locals; i++)
        handled += locals[i] == number;
}

static void be_preempted(void)
{
    raise(SIGUSR1);
}

static void preempt_a_fibre(void)
{
    handle(SIGUSR1, switch_away, SA_ONSTACK);
    getcontext(&preempted);
    preempted.uc_stack = (stack_t){.ss_sp = fenced(65536), .ss_size = 65536};
    preempted.uc_link = &scheduler;
    makecontext(&preempted, be_preempted, 0);
    for (int turn = 0; turn < 2; turn++) {
        swapcontext(&scheduler, &preempted);
        churn(600);
    }
    SHOW(handled);
}

SCENARIO(a_handler_switches_context)
{
    preempt_a_fibre();
}

SCENARIO(a_handler_switches_context_from_its_alternate_stack)
{
    sigaltstack(&(stack_t){.ss_sp = fenced(131072), .ss_size = 131072}, NULL);
    preempt_a_fibre();
}
