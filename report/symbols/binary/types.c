#include "report/symbols/binary/types.h"

const struct glh_type *glh_type_element(const struct glh_type *type)
{
    while (type && type->element)
        type = type->element;
    return type;
}

bool glh_member_holds(const struct glh_member *member, uint64_t offset)
{
    return offset >= member->offset &&
           (offset - member->offset < member->bytes || member->type->is_open_ended);
}
