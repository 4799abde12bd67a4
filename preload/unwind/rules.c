#include "preload/unwind/rules.h"

#include "base/loaded_object.h"
#include "preload/core/paged.h"
#include "preload/core/state.h"
#include "preload/core/thread_state.h"

struct glh_brief_rule glh_brief_rules[1 << 13];

static GLH_PAGED(struct glh_rule, rules, GLH_RULE_BITS, 9);
static uint32_t buckets[1 << 13];
static uint32_t rule_count;

struct request {
    uintptr_t pc;
    const struct glh_rule *rule;
};

const struct glh_rule *glh_rule_with_id(uint32_t id)
{
    return id ? GLH_PAGED_AT(rules, id) : NULL;
}

static const struct glh_rule *known_rule(uintptr_t pc)
{
    const struct glh_rule *rule = glh_rule_with_id(GLH_LOAD(*GLH_BUCKET(buckets, pc)));
    while (rule && (rule->pc != pc || rule->module->unloaded))
        rule = glh_rule_with_id(rule->next);
    return rule;
}

static const struct glh_rule *new_rule(uintptr_t pc, struct glh_loaded_module *module)
{
    uint32_t id = glh_next_id(&rule_count, (1 << GLH_RULE_BITS) - 1);
    struct glh_rule *rule = id ? GLH_PAGED_MAKE(rules, id) : NULL;
    if (!rule)
        return NULL;
    *rule = (struct glh_rule){.id = id, .pc = pc, .module = module};
    if (!glh_compute_rule(rule))
        glh_infer_rule(rule);
    glh_push_id(GLH_BUCKET(buckets, pc), &rule->next, id);
    return rule;
}

static void compute(void *argument)
{
    struct request *request = argument;
    struct glh_loaded_module *module = glh_module_at(request->pc - 1);
    request->rule = known_rule(request->pc); /* that may have brought its module back */
    if (module && !request->rule)
        request->rule = new_rule(request->pc, module);
}

static bool is_in_a_module(uintptr_t address)
{
    struct dl_find_object found;
    glh_own_work(true);
    bool is_found = glh_find_object(address, &found);
    glh_own_work(false);
    return is_found;
}

const struct glh_rule *glh_rule_for(uintptr_t pc)
{
    struct request request = {pc, known_rule(pc)};
    if (request.rule || !is_in_a_module(pc - 1)) /* generated code comes here at every allocation */
        return request.rule;
    glh_on_work_stack(compute, &request);
    return request.rule;
}

void glh_keep_brief_rule(const struct glh_rule *rule)
{
    enum { WORD = sizeof(uintptr_t) };
    struct glh_brief_rule brief = {(uint32_t)rule->cfa.offset / WORD,
                                   rule->fp.base ? -(uint32_t)rule->fp.offset / WORD : 0,
                                   rule->cfa.base == GLH_BASE_FP, rule->pc};
    bool keeps_fp = !rule->fp.base || (rule->fp.base == GLH_BASE_CFA && brief.fp_words &&
                                       brief.fp_words * -WORD == rule->fp.offset &&
                                       brief.fp_words <= brief.frame_words);
    if (keeps_fp && rule->cfa.base && !rule->cfa_is_stored && brief.pc == rule->pc &&
        brief.frame_words * WORD == rule->cfa.offset && rule->return_address.base == GLH_BASE_CFA &&
        rule->return_address.offset == -WORD)
        __atomic_store(glh_brief_slot(rule->pc), &brief, __ATOMIC_RELAXED);
}

void glh_forget_brief_rules(void)
{
    for (size_t i = 0; i < GLH_COUNT_OF(glh_brief_rules); i++)
        __atomic_store(&glh_brief_rules[i], &(struct glh_brief_rule){0}, __ATOMIC_RELAXED);
}
