#include "preload/rules.h"

#include <dlfcn.h>

#include "preload/learn_x86_64.h"
#include "preload/memory.h"
#include "preload/process.h"
#include "preload/system.h"
#include "preload/thread.h"

enum { MAX_RULES = 1 << 19, FORK_PATIENCE = 200 };

static struct glh_link rules[1 << 13];
static uint32_t rule_count, learners, forks_under_way;
static bool mutex_may_be_held;

struct request {
    uintptr_t pc;
    struct glh_rule *rule;
};

bool glh_rules_start(void)
{
    return glh_learn_start();
}

static void learn(void *argument)
{
    struct request *request = argument;
    struct glh_loaded *module = glh_module_at(request->pc - 1);
    /* Asked twice, so that a thread that only looks in does not alarm the child. */
    if (!module || GLH_LOAD(forks_under_way))
        return;
    GLH_ADD(learners, 1);
    if (!GLH_LOAD(forks_under_way) && glh_next_id(&rule_count, MAX_RULES))
        request->rule = glh_allocate(sizeof *request->rule);
    if (request->rule) {
        *request->rule = (struct glh_rule){.pc = request->pc, .module = module};
        if (!mutex_may_be_held)
            glh_learn(request->rule);
        glh_push(GLH_BUCKET(rules, request->pc), &request->rule->link);
    }
    GLH_ADD(learners, -1);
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
    GLH_EACH_LINKED (const struct glh_rule, rule, GLH_BUCKET(rules, pc))
        if (rule->pc == pc && !rule->module->unloaded)
            return rule;
    struct request request = {pc};
    if (is_in_a_module(pc - 1)) /* generated code comes here at every allocation */
        glh_on_work_stack(learn, &request);
    return request.rule;
}

void glh_rules_before_fork(void)
{
    GLH_ADD(forks_under_way, 1);
    for (int tries = 0; GLH_LOAD(learners) && tries < FORK_PATIENCE; tries++)
        glh_sleep_ns(GLH_MILLISECOND / 10);
}

void glh_rules_after_fork(bool in_child)
{
    if (in_child) {
        mutex_may_be_held |= learners > 0;
        forks_under_way = learners = 0;
    } else {
        GLH_ADD(forks_under_way, -1);
    }
}
