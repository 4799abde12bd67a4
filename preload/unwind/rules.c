#include "preload/unwind/rules.h"

#include <dlfcn.h>

#include "preload/core/memory.h"
#include "preload/core/output.h"
#include "preload/core/state.h"
#include "preload/core/system.h"
#include "preload/core/thread_state.h"

enum {
    MAX_RULES = 1 << 19,
    FORK_PATIENCE = 200,
    COMPUTE_PATIENCE = 2000 /* tenths of a millisecond */
};

static struct glh_link rules[1 << 13];
static uint32_t rule_count, computing_threads, forks_under_way;
static bool mutex_may_be_held;
static __thread bool is_forking;

struct request {
    uintptr_t pc;
    const struct glh_rule *rule;
    bool met_a_fork;
};

bool glh_rules_start(void)
{
    return glh_compute_rule_start();
}

static const struct glh_rule *known_rule(uintptr_t pc)
{
    GLH_EACH_LINKED (const struct glh_rule, rule, GLH_BUCKET(rules, pc))
        if (rule->pc == pc && !rule->module->unloaded)
            return rule;
    return NULL;
}

static const struct glh_rule *new_rule(uintptr_t pc, struct glh_loaded_module *module)
{
    struct glh_rule *rule = glh_next_id(&rule_count, MAX_RULES) ? glh_allocate(sizeof *rule) : NULL;
    if (!rule)
        return NULL;
    *rule = (struct glh_rule){.pc = pc, .module = module};
    if (!mutex_may_be_held)
        glh_compute_rule(rule);
    glh_push(GLH_BUCKET(rules, pc), &rule->link);
    return rule;
}

static bool others_are_forking(void)
{
    return GLH_LOAD(forks_under_way) > is_forking;
}

static void compute(void *argument)
{
    struct request *request = argument;
    struct glh_loaded_module *module = glh_module_at(request->pc - 1);
    request->rule = known_rule(request->pc); /* that may have brought its module back */
    /* Asked twice, so that a thread that only looks in does not alarm the child. */
    request->met_a_fork = module && !request->rule && others_are_forking();
    if (!module || request->rule || request->met_a_fork)
        return;
    GLH_ADD(computing_threads, 1);
    request->met_a_fork = others_are_forking();
    if (!request->met_a_fork)
        request->rule = new_rule(request->pc, module);
    GLH_ADD(computing_threads, -1);
}

static bool is_in_a_module(uintptr_t address)
{
    struct dl_find_object found;
    glh_own_work(true);
    bool is_found = _dl_find_object((void *)address, &found) == 0;
    glh_own_work(false);
    return is_found;
}

const struct glh_rule *glh_rule_for(uintptr_t pc)
{
    struct request request = {pc, known_rule(pc)};
    if (request.rule || !is_in_a_module(pc - 1)) /* generated code comes here at every allocation */
        return request.rule;
    glh_on_work_stack(compute, &request);
    /* A sample can do without its callers, but a block would stay nameless for life. */
    for (int tries = 0; request.met_a_fork && !glh_self->in_handler && tries < COMPUTE_PATIENCE;
         tries++) {
        glh_sleep_ns(GLH_MILLISECOND / 10);
        glh_on_work_stack(compute, &request);
    }
    if (request.met_a_fork)
        glh_count(GLH_LOST_STACKS, 1);
    return request.rule;
}

void glh_rules_before_fork(void)
{
    GLH_ADD(forks_under_way, 1);
    is_forking = true;
    for (int tries = 0;
         GLH_LOAD(computing_threads) && glh_liveness.recording && tries < FORK_PATIENCE; tries++)
        glh_sleep_ns(GLH_MILLISECOND / 10);
}

void glh_rules_after_fork(bool in_child)
{
    is_forking = false;
    if (in_child) {
        mutex_may_be_held |= computing_threads > 0;
        forks_under_way = computing_threads = 0;
    } else {
        GLH_ADD(forks_under_way, -1);
    }
}
