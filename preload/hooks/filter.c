#include "preload/hooks/filter.h"

#include <stdbool.h>
#include <string.h>

struct machine {
    uint32_t a, x, scratch[BPF_MEMWORDS];
};

static uint32_t load(const struct machine *machine, const struct sock_filter *step,
                     const struct seccomp_data *call)
{
    uint32_t value = step->k;
    if (BPF_MODE(step->code) == BPF_ABS && step->k <= sizeof *call - sizeof value)
        memcpy(&value, (const char *)call + step->k, sizeof value);
    else if (BPF_MODE(step->code) == BPF_MEM)
        value = machine->scratch[step->k % BPF_MEMWORDS];
    else if (BPF_MODE(step->code) == BPF_LEN)
        value = sizeof *call;
    return value;
}

static uint32_t compute(unsigned operation, uint32_t a, uint32_t b)
{
    switch (operation) {
    case BPF_ADD:
        return a + b;
    case BPF_SUB:
        return a - b;
    case BPF_MUL:
        return a * b;
    case BPF_DIV:
        return b ? a / b : 0;
    case BPF_OR:
        return a | b;
    case BPF_AND:
        return a & b;
    case BPF_XOR:
        return a ^ b;
    case BPF_LSH:
        return a << b % 32;
    case BPF_RSH:
        return a >> b % 32;
    default:
        return -a;
    }
}

static uint32_t jump_length(const struct sock_filter *step, uint32_t a, uint32_t b)
{
    unsigned test = BPF_OP(step->code);
    if (test == BPF_JA)
        return step->k;
    bool holds = test == BPF_JEQ   ? a == b
                 : test == BPF_JGT ? a > b
                 : test == BPF_JGE ? a >= b
                                   : a & b;
    return holds ? step->jt : step->jf;
}

uint32_t glh_filter_run(const struct sock_fprog *filter, const struct seccomp_data *call)
{
    struct machine machine = {0};
    for (uint64_t at = 0; at < filter->len; at++) {
        const struct sock_filter *step = &filter->filter[at];
        uint32_t operand = BPF_SRC(step->code) == BPF_X ? machine.x : step->k;
        switch (BPF_CLASS(step->code)) {
        case BPF_LD:
            machine.a = load(&machine, step, call);
            break;
        case BPF_LDX:
            machine.x = load(&machine, step, call);
            break;
        case BPF_ST:
            machine.scratch[step->k % BPF_MEMWORDS] = machine.a;
            break;
        case BPF_STX:
            machine.scratch[step->k % BPF_MEMWORDS] = machine.x;
            break;
        case BPF_ALU:
            machine.a = compute(BPF_OP(step->code), machine.a, operand);
            break;
        case BPF_JMP:
            at += jump_length(step, machine.a, operand);
            break;
        case BPF_RET:
            return (BPF_RVAL(step->code) == BPF_A ? machine.a : step->k) & SECCOMP_RET_ACTION_FULL;
        default:
            if (BPF_MISCOP(step->code) == BPF_TAX)
                machine.x = machine.a;
            else
                machine.a = machine.x;
        }
    }
    return SECCOMP_RET_KILL_PROCESS;
}
