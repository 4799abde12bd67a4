#include "report/analysis/compare/whatif/members.h"

#include "util/error.h"

enum { MOST_ALIGNMENT = 16, MOST_NESTING = 16, NAMES_LISTED_BYTES = 200 };

static uint64_t round_up(uint64_t bytes, uint64_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static uint64_t alignment_of(const struct glh_type *type, int depth)
{
    type = glh_type_element(type);
    if (!type || !type->bytes || depth > MOST_NESTING)
        return 1;
    uint64_t most = type->member_count ? 1 : MOST_ALIGNMENT;
    for (size_t i = 0; i < type->member_count; i++)
        most = MAX(most, alignment_of(type->members[i].type, depth + 1));
    if (type->kind == GLH_TYPE_POINTER)
        most = sizeof(void *);
    if (type->kind == GLH_TYPE_SCALAR && strstr(type->name, "complex"))
        most = MAX(type->bytes / 2, 1);
    return MIN(most, type->bytes & -type->bytes);
}

bool glh_member_is_fixed(const struct glh_member *member)
{
    return member->is_base || (member->name && g_str_has_prefix(member->name, "_vptr"));
}

/* The members of a base class or an anonymous struct are named as if they were the outer one's. */
static bool has_name(const struct glh_member *member, const char *name, bool any_case, int depth)
{
    if (member->name)
        return (any_case ? g_ascii_strcasecmp : strcmp)(member->name, name) == 0;
    for (size_t i = 0; member->type && i < member->type->member_count && depth < MOST_NESTING; i++)
        if (has_name(&member->type->members[i], name, any_case, depth + 1))
            return true;
    return false;
}

static bool is_named_in(const struct glh_member *member, const glh_relayout *change)
{
    for (char **name = change->members; *name; name++)
        if (has_name(member, *name, true, 0))
            return true;
    return false;
}

/* A base class that loses a member is dissolved into the derived one. */
static void add_units(GArray *units, const struct glh_type *type, uint64_t start,
                      const glh_relayout *change, int depth)
{
    for (const struct glh_member *member = type->members;
         member < type->members + type->member_count; member++) {
        uint64_t from = start + member->offset;
        if (member->is_base && depth < MOST_NESTING && is_named_in(member, change)) {
            add_units(units, member->type, from, change, depth + 1);
        } else if (member->bits && member > type->members && member[-1].bits) {
            struct glh_unit *last = &g_array_index(units, struct glh_unit, units->len - 1);
            last->member_count++;
            last->bytes = MAX(last->bytes, from + member->bytes - last->from);
        } else {
            struct glh_unit unit = {member, 1, from, member->bytes, alignment_of(member->type, 0)};
            if (member->bits && from % unit.alignment)
                unit.alignment = 1;
            g_array_append_val(units, unit);
        }
    }
}

/* A derived class may use the end of its base, and an empty base takes no room. */
static void trim_overlaps(GArray *units)
{
    for (guint i = 1; i < units->len; i++) {
        struct glh_unit *unit = &g_array_index(units, struct glh_unit, i);
        if (unit->from >= unit[-1].from)
            unit[-1].bytes = MIN(unit[-1].bytes, unit->from - unit[-1].from);
    }
}

static int find_unit(const GArray *units, const char *name)
{
    for (int any_case = 0; any_case < 2; any_case++)
        for (guint i = 0; i < units->len; i++) {
            const struct glh_unit *unit = &g_array_index(units, struct glh_unit, i);
            for (size_t at = 0; at < unit->member_count; at++)
                if (has_name(&unit->members[at], name, any_case, 0))
                    return (int)i;
        }
    return -1;
}

static bool refuse_name(const struct glh_type *type, const GArray *units, const char *name,
                        GError **error)
{
    g_autofree char *outer = g_strndup(name, strcspn(name, ".[%("));
    if (find_unit(units, outer) >= 0)
        return glh_fail(error, "'%s' is a part of a member, and members move whole; name '%s'",
                        name, outer);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < type->member_count && list->len < NAMES_LISTED_BYTES; i++)
        if (type->members[i].name && !glh_member_is_fixed(&type->members[i]))
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", type->members[i].name);
    return glh_fail(error, "%s has no member '%s'; it has %s%s", type->name, name, list->str,
                    list->len < NAMES_LISTED_BYTES ? "" : " and more");
}

static void place(struct glh_new_struct *made, bool is_packed, uint64_t alignment)
{
    uint64_t end = 0;
    GLH_EACH (struct glh_unit, unit, made->units) {
        uint64_t own = is_packed ? 1 : unit->alignment;
        unit->to = round_up(end, own);
        end = unit->to + unit->bytes;
        alignment = MAX(alignment, own);
    }
    made->bytes = round_up(end, MAX(alignment, 1));
}

static void read_attributes(glh_new_layout *layout, const struct glh_type *type,
                            const GArray *units)
{
    uint64_t end = 0, alignment = 1;
    GLH_EACH (const struct glh_unit, unit, units) {
        layout->is_packed |= unit->from % unit->alignment || type->bytes % unit->alignment;
        end = MAX(end, unit->from + unit->bytes);
        alignment = MAX(alignment, unit->alignment);
    }
    if (round_up(end, alignment) < type->bytes)
        layout->stated_alignment = MIN(type->bytes & -type->bytes, 1ULL << 12);
}

static void move_unit(GArray *from, guint index, GArray *to)
{
    g_array_append_val(to, g_array_index(from, struct glh_unit, index));
    g_array_remove_index(from, index);
}

bool glh_new_layout_make(glh_new_layout *layout, const struct glh_type *type,
                         const glh_relayout *change, GError **error)
{
    g_autoptr(GArray) rest = g_array_new(false, false, sizeof(struct glh_unit));
    GArray *staying = layout->staying.units = g_array_copy(rest);
    GArray *split_off = layout->split_off.units = g_array_copy(rest);
    add_units(rest, type, 0, change, 0);
    trim_overlaps(rest);
    read_attributes(layout, type, rest);
    while (rest->len && glh_member_is_fixed(g_array_index(rest, struct glh_unit, 0).members))
        move_unit(rest, 0, staying);
    GArray *named = change->kind == GLH_SPLIT ? split_off : staying;
    for (char **name = change->members; *name; name++) {
        int index = find_unit(rest, *name);
        if (index < 0 && find_unit(named, *name) >= 0)
            continue;
        if (index < 0)
            return refuse_name(type, rest, *name, error);
        if (!g_array_index(rest, struct glh_unit, index).bytes)
            return glh_fail(error, "'%s' has no fixed size, so it must stay at the end of %s",
                            *name, type->name);
        move_unit(rest, (guint)index, named);
    }
    g_array_append_vals(staying, rest->data, rest->len);
    if (!staying->len)
        return glh_fail(error, "no member of %s would stay behind; leave out the cold ones",
                        type->name);
    place(&layout->staying, layout->is_packed, layout->stated_alignment);
    place(&layout->split_off, layout->is_packed, 0);
    return true;
}

void glh_new_layout_clear(glh_new_layout *layout)
{
    g_clear_pointer(&layout->staying.units, g_array_unref);
    g_clear_pointer(&layout->split_off.units, g_array_unref);
}
