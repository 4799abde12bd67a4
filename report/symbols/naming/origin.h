/* Works backwards from an instruction to the variable that an address came from. */
#pragma once
#include "report/symbols/naming/listing.h"
#include "report/symbols/naming/place.h"

struct glh_inquiry {
    const struct glh_listing *listing;
    /* Whose variables are preferred as names. With none, the most telling type is sought. */
    struct glh_scope *home;
    const char *home_class;
};

/* Where an operand points just before `step`; for one in memory, where it lies. */
bool glh_origin_of(const struct glh_inquiry *inquiry, const struct glh_step *step,
                   struct glh_operand operand, struct glh_place *place);

/* Where a pointer variable points at the start of one of its bindings, or at `step` if in it. */
bool glh_origin_of_variable(const struct glh_inquiry *inquiry, const struct glh_step *step,
                            const struct glh_binding *binding, struct glh_place *place);

/* The slot of the frame whose address the code just before `step` put in a register. */
bool glh_origin_in_frame(const struct glh_listing *listing, const struct glh_step *step,
                         uint8_t reg, struct glh_slot *slot);

/* What a variable says of the value of a register or slot at `code`: where that points. */
bool glh_binding_explains(const struct glh_binding *binding, uint64_t code,
                          struct glh_operand holder, struct glh_place *place);

/* An instruction accesses memory `offset` bytes into a `type`, or into an array of them. */
struct glh_typed_access {
    const struct glh_type *type;
    int64_t offset;
    bool is_indexed;
};

/* NULL if no typed pointer is found. */
const struct glh_typed_access *glh_typed_access_at(glh_binary *binary, uint64_t instruction);
