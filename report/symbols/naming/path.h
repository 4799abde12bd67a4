/* An address in the program's own words: a root, then members, pointees and elements. */
#pragma once
#include "report/symbols/dwarf/scopes.h"

enum { GLH_PATH_STEPS = 16 };

enum glh_root {
    GLH_ROOT_UNKNOWN, /* some object of which only the type is known */
    GLH_ROOT_LOCAL,
    GLH_ROOT_PARAMETER,
    GLH_ROOT_THIS,
    GLH_ROOT_GLOBAL,
};

enum glh_path_step_kind {
    GLH_MEMBER,
    GLH_POINTEE,
    GLH_REFERENT, /* a pointee that the source does not spell out */
    GLH_ELEMENT,  /* of an array in place */
    GLH_POINTED_ELEMENT,
};

struct glh_path_step {
    enum glh_path_step_kind kind;
    /* The rest is of members. */
    uint8_t owning_members; /* in its record: pointers, containers and records that hold them */
    bool is_container;      /* its type is a library's class */
    bool is_untyped;        /* it is a void * */
    bool is_link;           /* it points to another of its own record */
    bool is_internal;       /* the only storage of a class, which a method allocates */
    bool is_list_end;       /* the head or the tail of linked nodes */
    const char *name, *record;
};

static inline bool glh_is_in_template(const struct glh_path_step *member)
{
    return member->record && g_str_has_suffix(member->record, ">");
}

struct glh_path {
    glh_binary *binary;
    const struct glh_language *language;
    enum glh_root root;
    const char *name;   /* of the root; NULL if that is unknown */
    Dwarf_Die variable; /* the root; its addr is NULL with no DWARF */
    struct glh_path_step steps[GLH_PATH_STEPS];
    size_t count;

    /* The address lies `offset` bytes into the object that the steps lead to. */
    Dwarf_Die type;    /* its addr is NULL for void */
    Dwarf_Die pointee; /* the type that the last pointer on the way points to */
    int64_t offset;
    bool is_indexed;    /* the offset holds only up to a multiple of an element's size */
    bool is_in_library; /* inside a container or smart pointer, whose members are no steps */
    bool is_in_smart_pointer;
    bool is_ambiguous; /* reached through one of a union's several members */
};

/* What a path is to end at: a pointer, which may be a Fortran array's; the outermost class of a
 * library; or an object of some type. */
struct glh_goal {
    enum { GLH_TO_POINTER, GLH_TO_CONTAINER, GLH_TO_TYPE } kind;
    Dwarf_Die type;
};

/* The goal for an object of a type, whose addr may be NULL. */
struct glh_goal glh_goal_of(glh_binary *binary, Dwarf_Die *type);

/* The goal for the object that a path's root is, or points to. */
struct glh_goal glh_path_root_goal(const struct glh_path *path);

/* These start a path. A function stands for its result. */
bool glh_path_at_variable(glh_binary *binary, Dwarf_Die *variable, int64_t offset,
                          struct glh_path *path);
bool glh_path_at_global(glh_binary *binary, uint64_t address, struct glh_path *path);

/* Keeps only the type, for a path whose root is another function's variable. */
void glh_path_forget_root(struct glh_path *path);

/* These extend a path, and leave it undefined when they fail. */
bool glh_path_descend(struct glh_path *path, const struct glh_goal *goal);
bool glh_path_load(struct glh_path *path); /* to what the pointer at the address points to */
bool glh_path_select(struct glh_path *path, const char *member);
bool glh_path_select_only_storage(struct glh_path *path); /* if that is a pointer */
bool glh_path_index(struct glh_path *path);               /* as a subscript does */
bool glh_path_arrow(struct glh_path *path);               /* as `->` does */

/* For a path to a pointer that is one of several ways into linked nodes, such as a head or tail. */
void glh_path_mark_list_end(struct glh_path *path);

/* Appends the steps of `inner` from `first` on. The type is then unknown. */
void glh_path_append(struct glh_path *path, const struct glh_path *inner, size_t first);

/* For a path to an object that a callee reached through a parameter: appends the callee's steps. */
void glh_path_substitute(struct glh_path *path, const struct glh_path *callee);

/* Whether the root is a pointer to the object, and not the object. */
bool glh_path_is_indirect(const struct glh_path *path);

/* The last step that is a member, or NULL. */
const struct glh_path_step *glh_path_last_member(const struct glh_path *path);

bool glh_paths_equal(const struct glh_path *a, const struct glh_path *b);

/* The element type of what the path leads to, and of what that points to; NULL for void. */
const struct glh_type *glh_path_type(const struct glh_path *path);
const struct glh_type *glh_path_pointee_type(const struct glh_path *path);

bool glh_is_constructor(glh_binary *binary, Dwarf_Die *function);
bool glh_is_library_class(glh_binary *binary, Dwarf_Die *type);
