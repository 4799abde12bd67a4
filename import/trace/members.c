#include "import/trace/members.h"

#include "util/each.h"

struct member {
    uint64_t offset, bytes, stride;
    const char *name;
};

struct glh_trace_members {
    GHashTable *blocks; /* arrays of struct member, by the block's name */
    GStringChunk *names;
};

glh_trace_members *glh_trace_members_new(void)
{
    glh_trace_members *members = g_new(glh_trace_members, 1);
    members->blocks =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    members->names = g_string_chunk_new(GLH_MAX_TEXT_BYTES);
    return members;
}

void glh_trace_members_free(glh_trace_members *members)
{
    g_hash_table_unref(members->blocks);
    g_string_chunk_free(members->names);
    g_free(members);
}

void glh_trace_members_add(glh_trace_members *members, const struct glh_trace_entry *member)
{
    g_autofree char *block = g_strndup(member->name.chars, member->name.length);
    GArray *list = g_hash_table_lookup(members->blocks, block);
    if (!list) {
        list = g_array_new(false, false, sizeof(struct member));
        g_hash_table_insert(members->blocks, g_steal_pointer(&block), list);
    }
    struct member added = {
        member->offset, member->bytes, member->stride,
        g_string_chunk_insert_len(members->names, member->path.chars, (gssize)member->path.length)};
    g_array_append_val(list, added);
}

/* "[3].cell[0].x" becomes "cell[].x", and "(3)%heat" becomes "heat". */
static char *without_indexes(struct glh_word path)
{
    g_autoptr(GString) name = g_string_new(NULL);
    bool is_in_index = false, has_started = false;
    for (const char *at = path.chars; at < path.chars + path.length; at++) {
        is_in_index &= *at != ']' && *at != ')';
        if (has_started && !is_in_index)
            g_string_append_c(name, *at);
        has_started |= !is_in_index && (*at == '.' || *at == '%');
        is_in_index |= *at == '[' || *at == '(';
    }
    return name->len ? g_strdup(name->str) : NULL;
}

char *glh_trace_member_of(const glh_trace_members *members, const struct glh_trace_entry *access)
{
    if (!access->has_offset)
        return without_indexes(access->path);
    g_autofree char *block = g_strndup(access->name.chars, access->name.length);
    const GArray *list = g_hash_table_lookup(members->blocks, block);
    if (!list)
        return NULL;
    GLH_EACH (struct member, member, list) {
        uint64_t past = access->offset - member->offset;
        if (access->offset >= member->offset &&
            (member->stride ? past % member->stride : past) < member->bytes)
            return g_strdup(member->name);
    }
    return NULL;
}
