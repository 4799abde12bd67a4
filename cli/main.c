#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "util/error.h"

static const struct command {
    const char *name;
    glh_command *run;
    const char *summary;
} commands[] = {
    {"record", glh_record_command, "run a program and sample its memory accesses"},
    {"report", glh_report_command, "list the costliest data structures, and what to change"},
    {"annotate", glh_annotate_command, "print the source with each line's cost and objects"},
    {"heap", glh_heap_command, "chart live bytes over time, with the peak and what grows"},
    {"diff", glh_diff_command, "show what changed between two recordings"},
    {"sim", glh_sim_command, "run a program on an exact cache simulation"},
    {"compare", glh_compare_command, "set a measurement beside a simulation"},
    {"whatif", glh_whatif_command, "predict what a change of layout would gain"},
    {"check", glh_check_command, "list Memcheck's or Helgrind's errors by object and member"},
    {"trace", glh_trace_command, "write every load and store with its variable"},
    {"replay", glh_replay_command, "simulate a Gleipnir, Lackey or Dinero trace"},
    {"import", glh_import_command, "turn perf mem's or perf c2c's perf.data into a recording"},
    {"html", glh_html_command, "write one self-contained page"},
    {"export", glh_export_command, "write a recording for another viewer"},
    {"pack", glh_pack_command, "shrink a recording and store its names in it"},
    {"doctor", glh_doctor_command, "test which sources work on this machine"},
};

static void print_help(void)
{
    puts("glheap tells which data structures cost a program its time.\n\n"
         "Usage: glheap COMMAND [OPTION...]\n\n"
         "  glheap record -- ./prog ARGS      or      LD_PRELOAD=libglheap.so ./prog ARGS\n"
         "  glheap report\n\n"
         "Commands:");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  %-9s %s\n", commands[i].name, commands[i].summary);
    puts("\n`glheap COMMAND --help` lists a command's options; `glheap --version` the version.");
}

static int run_command(int argc, char **argv, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0) {
            g_autofree char *name = g_strconcat("glheap ", argv[0], NULL);
            g_set_prgname(name);
            return commands[i].run(argc, argv, error);
        }
    }
    glh_fail(error, "unknown %s '%s'; `glheap --help` lists the commands",
             argv[0][0] == '-' ? "option" : "command", argv[0]);
    return GLH_EXIT_ERROR;
}

static int run(int argc, char **argv, GError **error)
{
    if (argc < 2) {
        glh_fail(error, "no command given; `glheap --help` lists them");
        return GLH_EXIT_ERROR;
    }
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return run_command(2, (char *[]){argv[2], "--help", NULL}, error);
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        print_help();
    else if (strcmp(argv[1], "--version") == 0)
        puts("glheap " GLH_VERSION);
    else
        return run_command(argc - 1, argv + 1, error);
    return 0;
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers must read the same in every locale. */
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    int status = run(argc, argv, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        glh_fail(&error, "cannot write the output: %s", g_strerror(errno));
    if (!error)
        return status;
    glh_say("%s", error->message);
    return status ? status : GLH_EXIT_ERROR;
}
