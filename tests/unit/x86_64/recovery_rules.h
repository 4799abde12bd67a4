/* The cases of test_recovery.c: a name, the code, and what recovery must say of it. */
/* clang-format off */

/* The previous instruction. */
RULE(previous_load, STALLS "mov 16(%rdi,%rsi,8), %eax;" SAMPLED "mov (%rdi), %rcx",
     EXACT, 56, GLH_READ, 4)
RULE(previous_store, STALLS "movw $1, 1030(%rdi);" SAMPLED "nop", EXACT, 1030, GLH_WRITE, 2)
RULE(update_in_place, STALLS "addl $1, 1024(%rdi);" SAMPLED "nop", EXACT, 1024, BOTH, 4)
RULE(arithmetic, "mov (%rdi), %rax;" STALLS "imul %rax, %rax;" SAMPLED "mov (%rdi), %rcx",
     GLH_NO_MEMORY_ACCESS)
RULE(lea_is_no_access, STALLS "lea 8(%rdi,%rsi), %rax;" SAMPLED "nop", GLH_NO_MEMORY_ACCESS)
RULE(nop_is_no_access, STALLS "nopw 8(%rdi,%rsi);" SAMPLED "nop", GLH_NO_MEMORY_ACCESS)
RULE(constant_that_ends_like_a_load, ".rept 30; add %rsi, %rax; .endr;"
     STALLS "mov $0x078b4800, %eax;" SAMPLED "nop", GLH_NO_MEMORY_ACCESS)
RULE(prefetch, STALLS "prefetcht0 64(%rdi);" SAMPLED "nop", EXACT, 64, GLH_READ, 1)
RULE(global, STALLS "mov memory+24(%rip), %rax;" SAMPLED "nop", EXACT, 24, GLH_READ, 8,
     .stays = true)
RULE(thread_local_variable, STALLS "mov %fs:thread_cell@tpoff, %rax;" SAMPLED "nop",
     EXACT, 0, GLH_READ, 8, IN_THREAD_CELL)
RULE(thread_local_through_register, "mov $thread_cell@tpoff, %rax;"
     STALLS "mov %fs:(%rax), %rax;" SAMPLED "nop", RECOMPUTED, 0, GLH_READ, 8, IN_THREAD_CELL)

/* The resume flag. */
RULE(faulting_store, "mov (%rdi), %al;" STALLS SAMPLED "mov %al, 1100(%rdi)",
     EXACT, 1100, GLH_WRITE | GLH_FAULTED, 1, .resuming = true)
RULE(faulting_chase, "mov %rdi, %rax;" STALLS SAMPLED "mov 8(%rax), %rax",
     EXACT, 8, GLH_READ | GLH_FAULTED, 8, .resuming = true)
RULE(faulting_push, STALLS SAMPLED "push %rax; pop %rax",
     EXACT, -8, GLH_WRITE | GLH_FAULTED, 8, IN_STACK, .resuming = true)
RULE(faulting_call, STALLS SAMPLED "call 1f; 1: pop %rax",
     EXACT, -8, GLH_WRITE | GLH_FAULTED, 8, IN_STACK, .resuming = true)
RULE(faulting_return, "nop;" STALLS SAMPLED "ret",
     EXACT, 0, GLH_READ | GLH_FAULTED, 8, IN_STACK, .resuming = true)

/* The stack. */
RULE(push, "nop;" STALLS "push %rax;" SAMPLED "pop %rax", EXACT, -8, GLH_WRITE, 8, IN_STACK)
RULE(pop, "push %rax;" STALLS "pop %rax;" SAMPLED "nop", EXACT, -8, GLH_READ, 8, IN_STACK)
RULE(leave, "push %rbp; mov %rsp, %rbp; sub $32, %rsp;" STALLS "leave;" SAMPLED "nop",
     EXACT, -8, GLH_READ, 8, IN_STACK)
RULE(push_from_memory, STALLS "push 40(%rdi);" SAMPLED "pop %rax", EXACT, 40, GLH_READ, 8)
RULE(push_from_stack, "nop;" STALLS "push 16(%rsp);" SAMPLED "pop %rax",
     RECOMPUTED, 16, GLH_READ, 8, IN_STACK)

/* The running frame takes no blame for a mispredicted branch. */
RULE(push_at_entry, STALLS "push %rax;" SAMPLED "pop %rax", GLH_NO_MEMORY_ACCESS)
RULE(slot_after_branch_not_taken, "test %esi, %esi; jz 1f;" STALLS "mov -8(%rsp), %rax;" SAMPLED "1: nop",
     GLH_NO_MEMORY_ACCESS)
RULE(slot_at_join, "test %esi, %esi; jnz 1f; nop; 1:" STALLS "mov %rax, -8(%rsp);" SAMPLED "nop",
     GLH_NO_MEMORY_ACCESS)
RULE(local_array_after_branch, "jmp 1f; 1:" STALLS "mov -48(%rsp,%rsi,8), %rax;" SAMPLED "nop",
     EXACT, -8, GLH_READ, 8, IN_STACK)
RULE(slot_updated_after_branch, "jmp 1f; 1:" STALLS "incq -8(%rsp);" SAMPLED "nop",
     EXACT, -8, BOTH, 8, IN_STACK)
RULE(slot_polled_in_straight_loop, "1:" STALLS "mov -8(%rsp), %rax;" SAMPLED "dec %esi; jnz 1b",
     EXACT, -8, GLH_READ, 8, IN_STACK)
RULE(heap_after_branch, "jmp 1f; 1:" STALLS "mov 8(%rdi), %rax;" SAMPLED "nop", EXACT, 8, GLH_READ, 8)

/* String instructions. */
#define COPY "mov %rdi, %rsi; add $512, %rdi; mov $3, %ecx;"
RULE(unfinished_copy_target, COPY STALLS SAMPLED "rep movsq",
     EXACT, 512, GLH_WRITE, 8, .resuming = true)
RULE(unfinished_copy_source, COPY STALLS SAMPLED "rep movsq",
     EXACT, 0, GLH_READ, 8, .resuming = true, .pick = 1)
RULE(finished_fill, "mov $10, %ecx;" STALLS "rep stosl;" SAMPLED "nop", EXACT, 36, GLH_WRITE, 4)
RULE(finished_copy_target, COPY STALLS "rep movsq;" SAMPLED "nop", EXACT, 528, GLH_WRITE, 8)
RULE(finished_copy_source, COPY STALLS "rep movsq;" SAMPLED "nop", EXACT, 16, GLH_READ, 8, .pick = 1)
RULE(finished_search, "mov $5, %eax; add $1024, %rdi; mov $99, %ecx;" STALLS "repne scasl;"
     SAMPLED "nop", EXACT, 1032, GLH_READ, 4)
RULE(finished_comparison, COPY STALLS "repe cmpsq;" SAMPLED "nop", EXACT, 0, GLH_READ, 8)
RULE(single_string_load, "mov %rdi, %rsi;" STALLS "lodsq;" SAMPLED "nop", EXACT, 0, GLH_READ, 8)
/* As AMD leaves a rep that it interrupts: with no resume flag. */
RULE(fill_under_way, "mov $10, %ecx;" STALLS SAMPLED "rep stosb", EXACT, 4, GLH_WRITE, 1,
     .repeats_done = 4)
RULE(copy_under_way, COPY STALLS SAMPLED "rep movsq", EXACT, 16, GLH_READ, 8, .repeats_done = 2,
     .pick = 1)
RULE(backward_fill_under_way, "add $64, %rdi; mov $5, %ecx; std;" STALLS SAMPLED "rep stosq; cld",
     EXACT, 48, GLH_WRITE, 8, .repeats_done = 2)
RULE(search_under_way, "mov $-1, %rax; mov $9, %ecx;" STALLS SAMPLED "repne scasq",
     EXACT, 24, GLH_READ, 8, .repeats_done = 3)
RULE(fill_under_way_at_a_join, "mov $10, %ecx; jmp 1f; nop; 1:" STALLS SAMPLED "rep stosb",
     EXACT, 4, GLH_WRITE, 1, .repeats_done = 4)
RULE(fill_under_way_after_a_load, "mov $10, %ecx; mov 800(%rdi), %rax;" STALLS SAMPLED "rep stosq",
     EXACT, 8, GLH_WRITE, 8, .repeats_done = 1)
RULE(load_before_a_fill, "mov $10, %ecx;" STALLS "mov 800(%rdi), %rax;" SAMPLED "rep stosq",
     EXACT, 800, GLH_READ, 8)
RULE(fill_of_unknown_count, "mov 1052(%rdi), %ecx;" STALLS SAMPLED "rep stosb",
     EXACT, 0, GLH_WRITE, 1)
RULE(fill_of_nothing, STALLS "xor %ecx, %ecx;" SAMPLED "rep stosb", GLH_NO_MEMORY_ACCESS)
RULE(fill_resumed_at_its_end, "mov $4, %ecx;" STALLS SAMPLED "rep stosq", EXACT, 24, GLH_WRITE, 8,
     .repeats_done = 4, .resuming = true)
RULE(prefix_that_repeats_nothing, STALLS "mov $4, %ecx;" SAMPLED "rep ret", GLH_NO_MEMORY_ACCESS)
RULE(backward_fill, "add $64, %rdi; std;" STALLS "stosq;" SAMPLED "cld", EXACT, 64, GLH_WRITE, 8)

/* Addresses that the operand does not spell out. */
RULE(bit_of_a_bitmap, "mov $1000, %eax;" STALLS "bts %rax, 8(%rdi);" SAMPLED "nop",
     EXACT, 8 + 120, BOTH, 8)
RULE(bit_before_the_base, "mov $-1, %eax;" STALLS "bt %eax, 64(%rdi);" SAMPLED "nop",
     EXACT, 60, GLH_READ, 4)
RULE(constant_bit, STALLS "btl $9, 64(%rdi);" SAMPLED "nop", EXACT, 64, GLH_READ, 4)
RULE(translation, "xchg %rdi, %rbx; mov $7, %eax;" STALLS "xlat;" SAMPLED "xchg %rdi, %rbx",
     OBJECT_ONLY, 0, GLH_READ, 1)
RULE(masked_store, "add $32, %rdi;" STALLS "maskmovdqu %xmm0, %xmm1;" SAMPLED "nop",
     EXACT, 32, GLH_WRITE, 16)
RULE(product_over_its_base, "lea 16(%rdi), %rdx;" STALLS "mulq 8(%rdx);" SAMPLED "nop",
     RECOMPUTED, 24, GLH_READ, 8)
RULE(compare_and_swap_over_its_base, "lea 16(%rdi), %rax;" STALLS "lock cmpxchg %rsi, 8(%rax);"
     SAMPLED "nop", RECOMPUTED, 24, BOTH | GLH_LOCKED, 8)
RULE(pop_to_memory, "push %rax;" STALLS "pop 40(%rdi);" SAMPLED "nop", EXACT, 40, GLH_WRITE, 8)
RULE(x87_load, STALLS "fldl 48(%rdi);" SAMPLED "fstp %st", EXACT, 48, GLH_READ, 8)
RULE(line_flushed, STALLS "clflush 128(%rdi);" SAMPLED "nop", EXACT, 128, GLH_READ, 64)

/* Fences, which wait for the store before them. */
RULE(store_and_fence, STALLS "mov %esi, 1024(%rdi); mfence;" SAMPLED "nop", EXACT, 1024, GLH_WRITE, 4)
RULE(streaming_store_and_fence, STALLS "movnti %rsi, 8(%rdi); sfence;" SAMPLED "nop",
     EXACT, 8, GLH_WRITE, 8)
RULE(store_and_locked_fence, STALLS "mov %esi, 1024(%rdi); lock orq $0, (%rsp);" SAMPLED "nop",
     EXACT, 1024, GLH_WRITE, 4)
RULE(fence_alone, "imul %rax, %rax;" STALLS "mfence;" SAMPLED "nop", GLH_NO_MEMORY_ACCESS)

/* Branches. */
RULE(compare_skids_by_one, STALLS "cmp %rsi, 8(%rdi);" SAMPLED "je 1f; 1:", EXACT, 8, GLH_READ, 8)
RULE(fused_and_not_taken, STALLS "cmp %rsi, 8(%rdi); je 1f;" SAMPLED "nop; 1:",
     EXACT, 8, GLH_READ, 8)
RULE(fused_and_taken, STALLS "cmp %rsi, 8(%rdi); jne 1f; mov (%rdi), %rax; 1:" SAMPLED "nop",
     EXACT, 8, GLH_READ, 8)
RULE(fused_and_taken_far, STALLS "cmp %rsi, 8(%rdi); jne 1f; .fill 300, 1, 0x90; 1:" SAMPLED "nop",
     EXACT, 8, GLH_READ, 8)
RULE(fused_at_loop_end, "mov (%rdi), %rax; xor %ecx, %ecx; 1:" SAMPLED "inc %ecx;"
     STALLS "cmp %esi, 1024(%rdi,%rcx,4); jne 1b", EXACT, 1028, GLH_READ, 4, .skipped_visits = 1)
RULE(flags_show_no_jump, "cmp %rsi, 8(%rdi); je 1f;" STALLS "mov 16(%rdi), %rax; 1:" SAMPLED "nop",
     EXACT, 16, GLH_READ, 8)
RULE(flags_show_a_jump, "test %rsi, %rsi;" STALLS "jg 1f; mov (%rdi), %rax; 1:" SAMPLED "nop",
     GLH_NO_MEMORY_ACCESS)
RULE(two_possible_accesses, "cmp %rsi, 8(%rdi); jne 1f; add (%rdi), %rax; 1:" STALLS SAMPLED "nop",
     GLH_LOST_AFTER_BRANCH)
RULE(load_that_is_jumped_over, STALLS "jmp 1f; mov (%rdi), %rax; 1:" SAMPLED "nop",
     GLH_NO_MEMORY_ACCESS)
RULE(after_indirect_jump, "lea 1f(%rip), %rax; mov %rax, (%rdi); jmp *(%rdi); 1:"
     STALLS SAMPLED "nop", GLH_LOST_AFTER_BRANCH)
RULE(after_return, "call 1f;" STALLS SAMPLED "ret; 1: nop", GLH_LOST_AFTER_BRANCH)
RULE(function_start, STALLS SAMPLED "mov (%rdi), %rax", GLH_LOST_AFTER_BRANCH)
RULE(load_before_a_loop, "mov (%rdi), %rax; 1:" STALLS SAMPLED "imul %rax, %rax; dec %esi; jne 1b",
     GLH_LOST_AFTER_BRANCH, .skipped_visits = 2)
RULE(load_before_a_join, "test %rsi, %rsi; je 2f;" STALLS "mov 8(%rdi), %rax; 1:" SAMPLED "ret;"
     "2: xor %eax, %eax; jmp 1b", EXACT, 8, GLH_READ, 8)

/* A loop's counting, which retires together with the access before it. */
RULE(store_before_counting, "xor %eax, %eax; 1:" SAMPLED "nop;"
     STALLS "mov %esi, 1024(%rdi,%rax,4); add $2, %eax; cmp $10, %eax; jne 1b",
     RECOMPUTED, 1040, GLH_WRITE, 4, .skipped_visits = 3)
RULE(counting_that_waits_for_the_load, "1:" SAMPLED "inc %esi; mov 1060(%rdi), %eax;"
     "cmp %eax, %esi;" STALLS "jne 1b", GLH_NO_MEMORY_ACCESS, .skipped_visits = 1)

/* Loads that overwrite their index or their base. */
RULE(index_recomputed, "movabs $0x1234567890, %rax; mov %rax, %rcx; shr $24, %rcx; and $63, %ecx;"
     STALLS "mov 1024(%rdi,%rcx,4), %ecx;" SAMPLED "nop", RECOMPUTED, 1024 + 0x34 * 4, GLH_READ, 4)
RULE(index_with_a_sign, "mov $-3, %edx; imul $2, %edx, %eax; cltq;"
     STALLS "mov 512(%rdi,%rax,8), %rax;" SAMPLED "nop", RECOMPUTED, 464, GLH_READ, 8)
RULE(source_stepped_since, "mov %rsi, %rax; add $7, %rsi;" STALLS "mov (%rdi,%rax,8), %rax;"
     SAMPLED "nop", RECOMPUTED, 40, GLH_READ, 8)
RULE(index_loaded, "movslq 1028(%rdi), %rax;" STALLS "mov (%rdi,%rax,8), %rax;" SAMPLED "nop",
     RECOMPUTED, 32, GLH_READ, 8)
RULE(unoptimised_code, "mov %rdi, -8(%rsp); mov %esi, -12(%rsp); mov -12(%rsp), %eax; cltq;"
     "lea (,%rax,4), %rdx; mov -8(%rsp), %rax; add %rdx, %rax;" STALLS "mov (%rax), %eax;"
     SAMPLED "nop", RECOMPUTED, 20, GLH_READ, 4, .confined = true)
RULE(array_of_pointers, "mov (%rdi,%rsi,8), %rax;" STALLS "mov 8(%rax), %rax;" SAMPLED "nop",
     RECOMPUTED, 80, GLH_READ, 8)
RULE(array_of_pointers_confined, "mov (%rdi,%rsi,8), %rax;" STALLS "mov 8(%rax), %rax;"
     SAMPLED "nop", GLH_LOST_REGISTERS, 0, GLH_READ, 8, .confined = true)
RULE(pointer_stored_over, "mov (%rdi), %rax; mov %rdi, (%rdi);" STALLS "mov 8(%rax), %eax;"
     SAMPLED "nop", GLH_LOST_REGISTERS, 0, GLH_READ, 4)
RULE(copy_of_the_base, "mov %rdi, %rdx;" STALLS "mov 8(%rdi), %rdi;" SAMPLED "nop",
     RECOMPUTED, 8, GLH_READ, 8)
RULE(index_unknown, "popcnt %rsi, %rcx;" STALLS "mov 16(%rdi,%rcx,8), %rcx;" SAMPLED "nop",
     OBJECT_ONLY, 0, GLH_READ, 8)
RULE(index_from_either_branch, "jmp 2f; 1: mov $7, %ecx; 3:" STALLS "mov (%rdi,%rcx,8), %rcx;"
     SAMPLED "dec %esi; je 4f; 2: test %rdi, %rdi; jne 1b; mov $1, %ecx; jmp 3b; 4:",
     OBJECT_ONLY, 0, GLH_READ, 8)
RULE(offset_unknown, "popcnt %rsi, %rax; add %rdi, %rax;" STALLS "movzbl (%rax), %eax;"
     SAMPLED "nop", OBJECT_ONLY, 0, GLH_READ, 1)

/* Chases: the address is that of the load's next iteration. */
RULE(list, "1:" STALLS "mov 8(%rdi), %rdi;" SAMPLED "dec %esi; jne 1b",
     CHASED, 88, GLH_READ, 8, .skipped_visits = 1)
RULE(list_sampled_at_its_head, "1:" STALLS SAMPLED "mov 8(%rdi), %rdi; dec %esi; jne 1b",
     CHASED, 88, GLH_READ, 8, .skipped_visits = 2)
RULE(list_entered_in_the_middle, "jmp 2f; 1:" STALLS "mov (%rdi), %rdi; 2:" SAMPLED
     "dec %esi; jne 1b", CHASED, 64, GLH_READ, 8, .skipped_visits = 2)
RULE(list_unrolled, "1: mov (%rdi), %rdi;" STALLS "mov (%rdi), %rdi;" SAMPLED "dec %esi; jne 1b",
     CHASED, 64, GLH_READ, 8)
RULE(chain_of_indices, "xor %eax, %eax; 1:" STALLS "mov 1024(%rdi,%rax,4), %eax;" SAMPLED
     "dec %esi; jne 1b", CHASED, 1048, GLH_READ, 4, .skipped_visits = 1)
RULE(chase_through_two_members, "1: mov (%rdi), %rdi;" STALLS "mov 8(%rdi), %rdi;" SAMPLED
     "dec %esi; jne 1b", CHASED, (9 + 4) * 8 + 8, GLH_READ, 8)
RULE(descent_by_index, "1: mov %esi, %eax; and $1, %eax;" STALLS "mov (%rdi,%rax,8), %rdi;" SAMPLED
     "dec %esi; jne 1b", CHASED, 5 * 8 + 8, GLH_READ, 8)
RULE(end_of_list, "movq $0, 32(%rdi); 1:" STALLS "mov (%rdi), %rdi;" SAMPLED
     "test %rdi, %rdi; jne 1b", GLH_LOST_REGISTERS, 0, GLH_READ, 8, .skipped_visits = 1)
RULE(member_of_an_argument, STALLS "mov 8(%rdi), %rdi;" SAMPLED "nop",
     GLH_LOST_REGISTERS, 0, GLH_READ, 8, .stays = true)

/* Writes. */
RULE(load_stored_back, STALLS "mov 1024(%rdi), %eax;" SAMPLED "inc %eax; nop; nop;"
     "mov %eax, 1024(%rdi)", EXACT, 1024, BOTH, 4)
RULE(global_stored_back, STALLS "mov memory+1024(%rip), %eax;" SAMPLED "inc %eax;"
     "mov %eax, memory+1024(%rip)", EXACT, 1024, BOTH, 4, .stays = true)
RULE(load_stored_elsewhere, STALLS "mov 1024(%rdi), %eax;" SAMPLED "mov %eax, 1028(%rdi);"
     "add $64, %rdi; mov %eax, 1024(%rdi)", EXACT, 1024, GLH_READ, 4)
RULE(locked, STALLS "lock xadd %esi, 1024(%rdi);" SAMPLED "nop", EXACT, 1024, BOTH | GLH_LOCKED, 4)
RULE(exchange, STALLS "xchg %esi, 1024(%rdi);" SAMPLED "nop", EXACT, 1024, BOTH | GLH_LOCKED, 4)

/* Vectors. */
RULE(sse, STALLS "addpd 32(%rdi), %xmm0;" SAMPLED "nop", EXACT, 32, GLH_READ, 16)
RULE(avx2, STALLS "vmovdqu %ymm0, 8(%rdi,%rsi,8);" SAMPLED "nop", EXACT, 48, GLH_WRITE, 32,
     .needs_avx2 = true)
RULE(compressed_displacement, STALLS "vpaddq 192(%rdi), %zmm0, %zmm1;" SAMPLED "nop",
     EXACT, 192, GLH_READ, 64, .needs_avx512 = true)
RULE(broadcast, STALLS "vpaddd 12(%rdi){1to16}, %zmm0, %zmm1;" SAMPLED "nop",
     EXACT, 12, GLH_READ, 4, .needs_avx512 = true)
#define GATHER "vmovdqu 1024(%rdi), %ymm3; vpcmpeqd %ymm2, %ymm2, %ymm2;"
RULE(gather_low_half, GATHER STALLS "vpgatherdd %ymm2, 4(%rdi,%ymm3,4), %ymm0;" SAMPLED "nop",
     EXACT, 4 + 4 * 4, GLH_READ, 4, .pick = 1, .needs_avx2 = true)
RULE(gather_high_half, GATHER STALLS "vpgatherdd %ymm2, (%rdi,%ymm3,4), %ymm0;" SAMPLED "nop",
     EXACT, 9 * 4, GLH_READ, 4, .pick = 6, .needs_avx2 = true)
RULE(gather_wide_elements, GATHER STALLS "vgatherdpd %ymm2, (%rdi,%xmm3,8), %ymm0;" SAMPLED "nop",
     EXACT, 5 * 8, GLH_READ, 8, .pick = 6, .needs_avx2 = true)
RULE(gather_negative_index, "vpcmpeqd %ymm3, %ymm3, %ymm3; vmovdqa %ymm3, %ymm2;"
     STALLS "vpgatherdd %ymm2, 64(%rdi,%ymm3,4), %ymm0;" SAMPLED "nop",
     EXACT, 60, GLH_READ, 4, .needs_avx2 = true)
RULE(gather_of_pointers, "vmovdqu64 (%rdi), %zmm5; kxnorw %k1, %k1, %k1;"
     STALLS "vpgatherqq 8(,%zmm5), %zmm0{%k1};" SAMPLED "nop",
     EXACT, (7 + 4) * 8 + 8, GLH_READ, 8, .pick = 7, .needs_avx512 = true)
RULE(scatter, "vmovdqu32 1024(%rdi), %zmm21; kxnorw %k1, %k1, %k1;"
     STALLS "vpscatterdd %zmm0, 128(%rdi,%zmm21,4){%k1};" SAMPLED "nop",
     EXACT, 128 + 16 * 4, GLH_WRITE, 4, .pick = 13, .needs_avx512 = true)
