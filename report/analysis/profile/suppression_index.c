/* Each pattern is filed in a trie under its rarest literal piece, and is tried only on the names
 * that contain that piece. */
#include <libiberty/demangle.h>
#include <string.h>

#include "report/analysis/profile/suppression.h"
#include "util/each.h"

#define NO_MATCH G_MAXUINT

enum name_kind { PATH, FUNCTION, SYMBOLS, NAME_KINDS };

struct glob {
    char **pieces; /* between its stars, so the first and last are empty where it is not anchored */
    guint suppression;
    bool is_for_functions;
    struct glob *next; /* under the same node, in the order of the suppressions */
};

struct glh_suppression_index {
    const GPtrArray *suppressions;
    GPtrArray *globs;
    GHashTable *edges;             /* the child's number, by the parent's number and a byte */
    GPtrArray *nodes;              /* each node's first glob */
    GHashTable *known[NAME_KINDS]; /* the first match, by interned name */
};

static void free_glob(void *glob)
{
    g_strfreev(((struct glob *)glob)->pieces);
    g_free(glob);
}

/* A pattern may match any part of a name, unless ^ or $ ties it to an end. */
static void add_glob(glh_suppression_index *index, guint suppression, const char *pattern,
                     size_t length, bool is_to_end, bool is_for_functions)
{
    bool is_from_start = *pattern == '^';
    g_autofree char *text =
        g_strdup_printf("%s%.*s%s", is_from_start ? "" : "*", (int)length - is_from_start,
                        pattern + is_from_start, is_to_end ? "" : "*");
    struct glob glob = {g_strsplit(text, "*", 0), suppression, is_for_functions};
    if (*text)
        g_ptr_array_add(index->globs, g_memdup2(&glob, sizeof glob));
    else
        g_strfreev(glob.pieces);
}

/* Where the parameters of a C++ function begin; 0 if the pattern has none. */
static size_t length_of_function(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '(')); at++) {
        bool is_call_operator = at - pattern >= 8 && g_str_has_prefix(at - 8, "operator()");
        if (at > pattern && !is_call_operator && !strchr(":^* <", at[-1]))
            return (size_t)(at - pattern);
    }
    return 0;
}

static void add_globs(glh_suppression_index *index, guint suppression, const char *pattern)
{
    static const char interceptor[] = "__interceptor_";
    size_t length = strcspn(pattern, "$"), function = length_of_function(pattern);
    add_glob(index, suppression, pattern, length, pattern[length] == '$', false);
    if (function) /* parameters can be spelled in many ways */
        add_glob(index, suppression, pattern, function, true, true);
    /* In LeakSanitizer's stacks, its own stand-in takes the place of a libc function. */
    const char *name = pattern + (*pattern == '^');
    if (g_str_has_prefix(name, interceptor)) {
        g_autofree char *real = g_strconcat("^", name + strlen(interceptor), NULL);
        add_glob(index, suppression, real, strcspn(real, "$"), true, true);
    }
}

static void *edge(guint node, char byte)
{
    return GSIZE_TO_POINTER((size_t)node * 257 + (guchar)byte);
}

/* 0, which is the root, for none. */
static guint child_of(const glh_suppression_index *index, guint node, char byte)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(index->edges, edge(node, byte)));
}

static void file_under(glh_suppression_index *index, struct glob *glob, const char *piece)
{
    guint node = 0;
    for (; *piece; node = child_of(index, node, *piece++)) {
        if (child_of(index, node, *piece))
            continue;
        g_hash_table_insert(index->edges, edge(node, *piece), GUINT_TO_POINTER(index->nodes->len));
        g_ptr_array_add(index->nodes, NULL);
    }
    glob->next = index->nodes->pdata[node];
    index->nodes->pdata[node] = glob;
}

static const char *rarest_piece(const struct glob *glob, GHashTable *uses)
{
    const char *best = "";
    for (char **piece = glob->pieces; *piece; piece++) {
        int order = GLH_ORDER(GPOINTER_TO_SIZE(g_hash_table_lookup(uses, best)),
                              GPOINTER_TO_SIZE(g_hash_table_lookup(uses, *piece)))
                        ?: GLH_ORDER(strlen(*piece), strlen(best));
        if (**piece && (!*best || order > 0))
            best = *piece;
    }
    return best;
}

glh_suppression_index *glh_suppression_index_new(const GPtrArray *suppressions)
{
    glh_suppression_index *index = g_new(glh_suppression_index, 1);
    *index = (glh_suppression_index){suppressions, g_ptr_array_new_with_free_func(free_glob),
                                     g_hash_table_new(NULL, NULL), g_ptr_array_new()};
    for (int kind = 0; kind < NAME_KINDS; kind++)
        index->known[kind] = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(index->nodes, NULL);
    for (guint i = 0; i < suppressions->len; i++)
        add_globs(index, i, ((glh_suppression *)suppressions->pdata[i])->pattern);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    GLH_EACH_POINTER (struct glob, glob, index->globs)
        for (char **piece = glob->pieces; *piece; piece++)
            g_hash_table_insert(
                uses, *piece,
                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(uses, *piece)) + 1));
    for (guint i = index->globs->len; i--;)
        file_under(index, index->globs->pdata[i], rarest_piece(index->globs->pdata[i], uses));
    return index;
}

void glh_suppression_index_free(glh_suppression_index *index)
{
    g_ptr_array_unref(index->globs);
    g_hash_table_unref(index->edges);
    g_ptr_array_unref(index->nodes);
    for (int kind = 0; kind < NAME_KINDS; kind++)
        g_hash_table_unref(index->known[kind]);
    g_free(index);
}

static bool matches(const struct glob *glob, const char *name)
{
    char **piece = glob->pieces;
    if (!piece[1] || !g_str_has_prefix(name, *piece))
        return !piece[1] && !strcmp(name, *piece);
    for (name += strlen(*piece++); piece[1]; name += strlen(*piece++))
        if (!(name = strstr(name, *piece)))
            return false;
    return g_str_has_suffix(name, *piece);
}

/* These lower `first` to the first suppression that matches. */
static void try_node(const glh_suppression_index *index, guint node, const char *name,
                     enum name_kind kind, guint *first)
{
    for (const struct glob *glob = index->nodes->pdata[node]; glob && glob->suppression < *first;
         glob = glob->next)
        if ((kind != PATH || !glob->is_for_functions) && matches(glob, name))
            *first = glob->suppression;
}

static void try_name(const glh_suppression_index *index, const char *name, enum name_kind kind,
                     guint *first)
{
    try_node(index, 0, name, kind, first);
    for (const char *start = name; *start; start++) {
        guint node = 0;
        for (const char *at = start; *at && (node = child_of(index, node, *at)); at++)
            try_node(index, node, name, kind, first);
    }
}

/* LeakSanitizer sees a function's symbol demangled in full: with inline namespaces, ABI tags and
 * parameters, and with types spelled its own way. */
static void try_symbols(const glh_suppression_index *index, const char *symbols, guint *first)
{
    g_auto(GStrv) names = g_strsplit(symbols, " ", 0);
    for (char **name = names; *name; name++) {
        g_strdelimit(*name + (**name != '\0'), "@.", '\0');
        g_autofree char *demangled = cplus_demangle(*name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
        try_name(index, demangled ?: *name, FUNCTION, first);
    }
}

static guint first_match(glh_suppression_index *index, const char *name, enum name_kind kind)
{
    void *known = NULL;
    if (name && g_hash_table_lookup_extended(index->known[kind], name, NULL, &known))
        return GPOINTER_TO_UINT(known);
    guint first = NO_MATCH;
    if (name && kind == SYMBOLS)
        try_symbols(index, name, &first);
    else if (name)
        try_name(index, name, kind, &first);
    g_hash_table_insert(index->known[kind], (char *)name, GUINT_TO_POINTER(first));
    return first;
}

glh_suppression *glh_suppression_find(glh_suppression_index *index,
                                      const struct glh_location *location)
{
    guint matched[] = {first_match(index, location->function, FUNCTION),
                       first_match(index, location->symbols, SYMBOLS),
                       first_match(index, location->file, PATH),
                       first_match(index, location->module, PATH)};
    guint first = NO_MATCH;
    for (size_t i = 0; i < G_N_ELEMENTS(matched); i++)
        first = MIN(first, matched[i]);
    return first == NO_MATCH ? NULL : index->suppressions->pdata[first];
}
