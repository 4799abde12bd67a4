#include "report/symbols/dwarf/dies.h"

bool glh_die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

uint64_t glh_die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ? otherwise
                                                                                  : number;
}

enum glh_language_id glh_die_language(Dwarf_Die *die)
{
    Dwarf_Die unit;
    return glh_language_of_dwarf(dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0);
}

Dwarf_Die glh_die_declaration(Dwarf_Die *die)
{
    Dwarf_Die at = *die, next;
    Dwarf_Attribute link;
    for (int depth = 0; depth < GLH_MAX_NESTING; depth++, at = next)
        if (!dwarf_formref_die(dwarf_attr(&at, DW_AT_abstract_origin, &link), &next) &&
            !dwarf_formref_die(dwarf_attr(&at, DW_AT_specification, &link), &next))
            break;
    return at;
}

bool glh_die_peel(Dwarf_Die *type, Dwarf_Die *bare)
{
    Dwarf_Die peeled, in_type_unit;
    if (dwarf_peel_type(type, &peeled))
        return false;
    *bare = glh_die_follow(&peeled, DW_AT_signature, &in_type_unit) ? in_type_unit : peeled;
    return true;
}

bool glh_die_bare_type(Dwarf_Die *die, Dwarf_Die *bare)
{
    Dwarf_Die type;
    return glh_die_follow(die, DW_AT_type, &type) && glh_die_peel(&type, bare);
}

bool glh_die_is_record(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool glh_die_is_pointer(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

bool glh_die_is_descriptor(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_array_type && dwarf_hasattr(type, DW_AT_data_location);
}

bool glh_die_is_void_pointer(Dwarf_Die *type)
{
    Dwarf_Die target;
    return dwarf_tag(type) == DW_TAG_pointer_type && !glh_die_bare_type(type, &target);
}

uint64_t glh_die_extent(Dwarf_Die *subrange)
{
    if (!dwarf_hasattr(subrange, DW_AT_upper_bound))
        return glh_die_number(subrange, DW_AT_count, 0);
    uint64_t lower = glh_die_number(subrange, DW_AT_lower_bound,
                                    glh_language(glh_die_language(subrange))->first_index);
    return glh_die_number(subrange, DW_AT_upper_bound, lower - 1) - lower + 1;
}

static uint64_t bytes_of(Dwarf_Die *type, int depth);

static uint64_t array_bytes(Dwarf_Die *array, int depth)
{
    enum { DESCRIPTOR_HEAD_BYTES = 40, DESCRIPTOR_DIMENSION_BYTES = 24 }; /* gfortran's */
    uint64_t count = 1, rank = 0;
    GLH_EACH_CHILD (subrange, array) {
        count *= glh_die_extent(&subrange);
        rank++;
    }
    if (glh_die_is_descriptor(array))
        return DESCRIPTOR_HEAD_BYTES + rank * DESCRIPTOR_DIMENSION_BYTES;
    Dwarf_Die element;
    return rank && glh_die_follow(array, DW_AT_type, &element) ? count * bytes_of(&element, depth)
                                                               : 0;
}

static uint64_t bytes_of(Dwarf_Die *type, int depth)
{
    Dwarf_Die bare;
    if (depth > GLH_MAX_NESTING || !glh_die_peel(type, &bare))
        return 0;
    if (dwarf_tag(&bare) == DW_TAG_array_type)
        return array_bytes(&bare, depth + 1);
    return glh_die_number(&bare, DW_AT_byte_size, glh_die_is_pointer(&bare) ? sizeof(void *) : 0);
}

uint64_t glh_die_bytes(Dwarf_Die *type)
{
    return bytes_of(type, 0);
}

bool glh_die_member_offset(Dwarf_Die *member, uint64_t *offset)
{
    int tag = dwarf_tag(member);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
        dwarf_hasattr(member, DW_AT_declaration) || dwarf_hasattr(member, DW_AT_virtuality))
        return false;
    Dwarf_Attribute place;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    *offset = glh_die_number(member, DW_AT_data_bit_offset, 0) / 8;
    if (!dwarf_attr(member, DW_AT_data_member_location, &place) || !dwarf_formudata(&place, offset))
        return true;
    if (dwarf_getlocation(&place, &steps, &count) || count != 1 || steps->atom != DW_OP_plus_uconst)
        return false;
    *offset = steps->number;
    return true;
}

bool glh_pushed_number(Dwarf_Attribute *location, Dwarf_Op *step, uint64_t *number)
{
    Dwarf_Attribute entry;
    switch (step->atom) {
    case DW_OP_addr:
    case DW_OP_const4u:
    case DW_OP_const8u:
        *number = step->number;
        return true;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return !dwarf_getlocation_attr(location, step, &entry) && !dwarf_formaddr(&entry, number);
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        return !dwarf_getlocation_attr(location, step, &entry) && !dwarf_formudata(&entry, number);
    default:
        return false;
    }
}

/* How many operations a variable's one location has; 0 for a list, or a place in the frame. */
static size_t fixed_location(Dwarf_Die *variable, Dwarf_Attribute *location, Dwarf_Op **steps)
{
    Dwarf_Block block;
    size_t count = 0;
    if (dwarf_formblock(dwarf_attr(variable, DW_AT_location, location), &block) || !block.length ||
        *block.data == DW_OP_fbreg || dwarf_getlocation(location, steps, &count))
        return 0;
    return count;
}

bool glh_static_piece(Dwarf_Die *variable, size_t index, uint64_t *address, uint64_t *offset)
{
    Dwarf_Attribute location;
    Dwarf_Op *steps = NULL;
    *offset = 0;
    for (size_t i = 0, count = fixed_location(variable, &location, &steps); i < count; i++) {
        if (steps[i].atom != DW_OP_piece)
            continue;
        if (i && glh_pushed_number(&location, &steps[i - 1], address) && *address && !index--)
            return true;
        *offset += steps[i].number;
    }
    return false;
}

bool glh_static_address(Dwarf_Die *variable, uint64_t *address, bool *per_thread)
{
    Dwarf_Attribute location;
    Dwarf_Op *steps = NULL;
    size_t count = fixed_location(variable, &location, &steps);
    if (!count || count > 2 || !glh_pushed_number(&location, steps, address))
        return false;
    int last = steps[count - 1].atom;
    *per_thread = last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address;
    if (last == DW_OP_plus_uconst)
        *address += steps[1].number;
    return *per_thread || ((count == 1 || last == DW_OP_plus_uconst) && *address);
}
