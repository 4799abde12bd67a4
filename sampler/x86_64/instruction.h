/* Single instructions: decoding them, finding their neighbours, and what they do. */
#pragma once
#include "arch/x86_64/decode.h"
#include "format/recording.h"
#include "sampler/code.h"

/* False if `address` holds no instruction that lies wholly in `code`. */
bool glh_decode(const struct glh_code *code, uint64_t address, struct glh_instruction *instruction);

/* Decodes the instruction that ends at `end`. */
bool glh_decode_before(const struct glh_code *code, uint64_t end,
                       struct glh_instruction *instruction);

/* Stores the addresses of the direct jumps to `target`, at most `most`, and returns how many. */
unsigned glh_jumps_to(const struct glh_code *code, uint64_t target, uint64_t *jumps, unsigned most);

/* True for the jumps that go by the flags alone. */
bool glh_jumps_on_flags(const struct glh_instruction *instruction);
bool glh_jump_is_taken(const struct glh_instruction *jump, uint64_t flags);

/* True for a string instruction with a rep prefix, which an interrupt can stop halfway. */
bool glh_repeats(const struct glh_instruction *instruction);

/* True if it only waits for earlier stores. Compilers use `lock or $0, (%rsp)` for that too. */
bool glh_is_fence(const struct glh_instruction *instruction);

/* True for bt, bts, btr and btc with the bit's number in a register, which moves the address too.
 */
bool glh_indexes_bits(const struct glh_instruction *instruction);

/* True if it changes any part of the register that `reg` is a part of. */
bool glh_writes_register(const struct glh_instruction *instruction, ZydisRegister reg);

/* True if it adds a constant, which is stored, to the 32-bit or 64-bit register in operand 0. */
bool glh_adds_constant(const struct glh_instruction *instruction, int64_t *increase);

/* An operand through which memory is really accessed, or NULL. Of a string instruction's two, the
 * lowest bit of `pick` chooses. */
const ZydisDecodedOperand *glh_memory_operand(const struct glh_instruction *instruction,
                                              unsigned pick);

/* The enum glh_access bits of such an operand. */
uint8_t glh_access_of(const struct glh_instruction *instruction,
                      const ZydisDecodedOperand *operand);

/* True if it changes a register that its own address is made of. */
bool glh_overwrites_address(const struct glh_instruction *instruction,
                            const ZydisDecodedOperand *operand);

/* True if `store` writes to the operand of `load`, as far as their text shows. */
bool glh_stores_to(const struct glh_instruction *store, const struct glh_instruction *load);
