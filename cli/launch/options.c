/* A run's settings, from the command line and the environment. */
#include <string.h>

#include "cli/launch/launch.h"
#include "cli/options.h"
#include "util/each.h"
#include "util/error.h"

/* Where GLib leaves an option's value. */
struct given {
    const struct glh_option *option;
    char *text;
    gboolean switched_on;
};

void glh_launch_add_options(glh_launch *launch, GOptionContext *context, const char *const *names)
{
    for (const struct glh_option *option = glh_options; option->name; option++) {
        if (names && !g_strv_contains(names, option->name))
            continue;
        struct given *given = g_new0(struct given, 1);
        given->option = option;
        g_ptr_array_add(launch->given, given);
        bool is_switch = option->kind == GLH_VALUE_SWITCH;
        const GOptionEntry entries[] = {
            {.long_name = option->name,
             .short_name = option->kind == GLH_VALUE_PATH ? 'o' : 0,
             .arg = is_switch ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
             .arg_data = is_switch ? (void *)&given->switched_on : (void *)&given->text,
             .description = option->help,
             .arg_description = option->placeholder},
            {0},
        };
        g_option_context_add_main_entries(context, entries, NULL);
    }
}

void glh_launch_setenv(glh_launch *launch, const char *variable, const char *value)
{
    launch->environment = g_environ_setenv(launch->environment, variable, value, true);
}

static bool set_option(glh_launch *launch, const struct glh_option *option, const char *text,
                       GError **error)
{
    /* Interned, since the settings keep a path and the environment changes. */
    if (!glh_option_parse(option, g_intern_string(text), &launch->settings))
        return glh_fail(error, "bad value '%s' for --%s: expected %s", text, option->name,
                        option->expected);
    glh_launch_setenv(launch, option->variable, text);
    return true;
}

bool glh_launch_set(glh_launch *launch, const char *name, const char *text, GError **error)
{
    const struct glh_option *option = glh_options;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    g_assert(option->name);
    return set_option(launch, option, text, error);
}

static bool apply_given(glh_launch *launch, GError **error)
{
    GLH_EACH_POINTER (struct given, given, launch->given) {
        const char *text = given->switched_on ? "1" : given->text;
        if (text && !set_option(launch, given->option, text, error))
            return false;
    }
    return true;
}

static bool apply_environment(glh_launch *launch, GError **error)
{
    for (const struct glh_option *option = glh_options; option->name; option++) {
        const char *text = g_environ_getenv(launch->environment, option->variable);
        if (text && *text && !glh_option_parse(option, g_intern_string(text), &launch->settings))
            return glh_fail(error, "bad value '%s' in %s: expected %s", text, option->variable,
                            option->expected);
    }
    return true;
}

char **glh_launch_parse(glh_launch *launch, GOptionContext *context, int argc, char **argv,
                        GError **error)
{
    g_option_context_set_strict_posix(context, true);
    char **words = glh_parse_options(context, argc, argv, error);
    bool valid = words && apply_given(launch, error) && apply_environment(launch, error);
    GLH_EACH_POINTER (struct given, given, launch->given)
        g_clear_pointer(&given->text, g_free);
    const char *conflict = valid ? glh_settings_conflict(&launch->settings) : NULL;
    if (conflict)
        valid = glh_fail(error, "%s", conflict);
    return valid ? words : NULL;
}
