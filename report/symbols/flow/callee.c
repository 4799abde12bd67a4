#include "report/symbols/flow/callee.h"

#include <string.h>

#include "report/symbols/binary/binary.h"
#include "report/symbols/lang/language.h"

GArray *glh_steps_of(glh_binary *binary, const struct glh_function_code *code)
{
    GArray *steps = g_array_new(false, false, sizeof(struct glh_step));
    const struct glh_machine *machine = glh_binary_machine(binary);
    if (machine)
        machine->decode(code, steps);
    return steps;
}

/* A stub of the linkage table jumps through a slot that the dynamic linker fills. */
static uint64_t slot_of_stub(glh_binary *binary, uint64_t address)
{
    uint64_t bytes = glh_binary_machine(binary)->stub_bytes;
    struct glh_function_code code = {address, address + bytes,
                                     glh_image_bytes(glh_binary_image(binary), address, bytes)};
    if (!code.bytes)
        return 0;
    g_autoptr(GArray) steps = glh_steps_of(binary, &code);
    GLH_EACH (struct glh_step, step, steps)
        if (step->kind == GLH_STEP_JUMP || step->outputs[0].kind)
            return step->kind == GLH_STEP_JUMP ? glh_step_slot(step) : 0;
    return 0;
}

static const char *find_symbol(glh_binary *binary, const struct glh_step *step)
{
    const struct glh_image *image = glh_binary_image(binary);
    if (!step->constant)
        return glh_image_import(image, glh_step_slot(step));
    const struct glh_symbol *symbol = glh_intervals_find(image->symbols, step->constant);
    return symbol ? symbol->name : glh_image_import(image, slot_of_stub(binary, step->constant));
}

const char *glh_callee_symbol(glh_binary *binary, const struct glh_step *step)
{
    GHashTable *symbols = glh_binary_cache(binary, "callee symbols", NULL);
    void *target = GSIZE_TO_POINTER(step->constant ?: (int64_t)glh_step_slot(step));
    const char *symbol = target ? g_hash_table_lookup(symbols, target) : "";
    if (!symbol) {
        symbol = find_symbol(binary, step) ?: "";
        symbol = glh_intern("%.*s", (int)strcspn(symbol, "@"), symbol);
        g_hash_table_insert(symbols, target, (char *)symbol);
    }
    return symbol;
}

static bool can_return(glh_binary *binary, const struct glh_step *call)
{
    enum { SMALL_BYTES = 1024 }; /* functions that only give up are short */
    struct glh_function_code code;
    if (glh_name_is(GLH_NEVER_RETURNS, glh_callee_symbol(binary, call)))
        return false;
    if (!call->constant || !glh_binary_function(binary, call->constant, &code) ||
        code.start != (uint64_t)call->constant || code.end - code.start > SMALL_BYTES)
        return true;
    g_autoptr(GArray) steps = glh_steps_of(binary, &code);
    GLH_EACH (struct glh_step, step, steps)
        if (step->kind == GLH_STEP_RETURN ||
            ((step->kind == GLH_STEP_JUMP || step->kind == GLH_STEP_BRANCH) &&
             step->constant - code.start >= code.end - code.start))
            return true;
    return false;
}

bool glh_call_returns(glh_binary *binary, const struct glh_step *step)
{
    GHashTable *known = glh_binary_cache(binary, "calls that return", NULL);
    void *target = GSIZE_TO_POINTER(step->constant ?: (int64_t)glh_step_slot(step)), *returns;
    if (!g_hash_table_lookup_extended(known, target, NULL, &returns)) {
        returns = can_return(binary, step) ? known : NULL;
        g_hash_table_insert(known, target, returns);
    }
    return returns;
}
