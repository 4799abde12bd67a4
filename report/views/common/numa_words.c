#include "report/views/common/numa_words.h"

#include "report/analysis/numa/numa.h"
#include "report/views/common/phrases.h"

#define say g_string_append_printf

static void say_where_it_lies(GString *evidence, const struct glh_numa *numa)
{
    if (glh_numa_is_concentrated(numa))
        say(evidence, " %s of the sampled pages lie on node %u.", glh_percent(numa->home_part).text,
            numa->home);
}

static void word_first_touch(const glh_object *object, GString *title, GString *evidence,
                             GString *change)
{
    const struct glh_numa *numa = object->numa;
    g_autofree char *place = glh_place(numa->first_line);
    say(title, "%s was first touched on another node than the one that uses it", object->label);
    say_where_it_lies(evidence, numa);
    say(evidence, " Each part has its own threads, but a page stays where it is first touched");
    if (*place)
        say(evidence,
            numa->first_line_faulted ? ", which was at %s."
                                     : ". The earliest samples wrote it at %s.",
            place);
    else
        say(evidence, ". A run with --source=faults would name that line.");
    say(change,
        "Initialise it in parallel%s%s, so that each thread first touches the part that it "
        "later uses (in OpenMP, with the same static schedule)%s.",
        *place ? " at " : "", place,
        numa->migrated_threads ? ", and keep each thread on one node (OMP_PROC_BIND=true)" : "");
}

static void word_shared(const glh_object *object, GString *title, GString *evidence,
                        GString *change)
{
    const struct glh_numa *numa = object->numa;
    say(title, "threads on all nodes use all of %s", object->label);
    say(evidence,
        " Threads on different nodes use the same parts of it, so no placement suits all.");
    say_where_it_lies(evidence, numa);
    if (glh_numa_is_concentrated(numa))
        say(change,
            "Interleave its pages over the nodes (numa_alloc_interleaved, or numactl "
            "--interleave=all), so that they share the load.%s",
            numa->is_read_mostly ? " If it is only read, a copy for each node is better still."
                                 : "");
    else
        say(change,
            "If it is only read, give each node a copy. Its pages are spread over the nodes "
            "already, so to interleave them would gain little.");
}

static void word_migration(const glh_object *object, GString *title, GString *evidence,
                           GString *change)
{
    unsigned threads = object->numa->migrated_threads;
    say(title, "threads migrate away from their pages of %s", object->label);
    say(evidence, " %u thread%s ran at times on the node of those pages, and at times on another.",
        threads, glh_plural(threads));
    say(change, "Bind each thread to one node before it touches its data: OMP_PROC_BIND=true, "
                "pthread_setaffinity_np, numactl --cpunodebind or mpirun --bind-to.");
}

void glh_word_remote_memory(const glh_object *object, GString *title, GString *evidence,
                            GString *change)
{
    const struct glh_numa *numa = object->numa;
    say(evidence, "%s of its cost was in pages of another node than the thread's, by %s samples.",
        glh_percent(numa->remote_cost / numa->cost).text, glh_exact(numa->samples).text);
    if (numa->cause == GLH_REMOTE_SHARED)
        word_shared(object, title, evidence, change);
    else if (numa->cause == GLH_REMOTE_MIGRATION)
        word_migration(object, title, evidence, change);
    else
        word_first_touch(object, title, evidence, change);
}
