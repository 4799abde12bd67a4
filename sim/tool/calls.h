/* Follows the instructions, for --calls and for traces: each thread's calls, and what they cost. */
#pragma once
#include "sim/tool/sites.h"

enum glh_operation { GLH_LOADS, GLH_STORES, GLH_ARITHMETIC, GLH_OPERATION_COUNT };
enum { GLH_IR_TYPES = Ity_V256 - Ity_INVALID + 1 };

/* What an instruction does each time that it runs. */
struct glh_operations {
    uint8_t counts[GLH_IR_TYPES][GLH_OPERATION_COUNT];
};

/* These give the same site for the same arguments, for good. */
struct glh_site_head *glh_fetch_site_of(glh_instruction_id place, uint32_t bytes,
                                        const struct glh_operations *operations);
struct glh_site_head *glh_branch_site_of(enum glh_site_kind kind, glh_instruction_id place);

const struct glh_operations *glh_fetch_site_operations(const struct glh_site_head *site);

/* `entered` is told of each call that is counted. */
void glh_calls_observe(void (*entered)(glh_instruction_id function));

struct glh_call_stack *glh_call_stack_new(const struct glh_guest_thread *thread);
void glh_call_stack_free(struct glh_call_stack *stack);

/* These take the running thread's events, even those that are not counted. */
void glh_calls_follow(const struct glh_sim_event *fetch_or_branch, bool is_counting);
void glh_calls_step(const struct glh_sim_event *call_or_return, bool is_counting);
void glh_calls_count_access(uint8_t access, struct glh_outcome outcome);

void glh_calls_enter_handler(ThreadId number, Int signal, Bool is_on_other_stack);
void glh_calls_leave_handler(ThreadId number, Int signal);

/* The instructions that have been counted. */
uint64_t glh_calls_executed(void);

/* The places of the running thread's calls, innermost first. Returns how many. */
size_t glh_calls_list(glh_instruction_id *places, size_t most);

/* Finds the frame that holds an address of a thread's stack, and the place that it has reached. */
bool glh_calls_find_frame(const struct glh_call_stack *stack, uint64_t address, uint64_t *cfa,
                          glh_instruction_id *place);

/* Writes what has been counted since the last time. */
void glh_calls_flush(void);
