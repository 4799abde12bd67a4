#include "preload/core/palette.h"

#include "preload/core/index.h"
#include "preload/core/paged.h"

enum {
    FIRST_BYTES = 127, /* without the half */
    SHORTER_SECOND_BYTES = GLH_LONGEST_CODE >> 8,
    LONGER_SECOND_BYTES = 256 - SHORTER_SECOND_BYTES,
    SPARE_FOR_THE_BUSY = 4096,
};

/* Both are by a code's length. */
static const uint32_t limits[GLH_CODE_BYTES + 1] = {0, FIRST_BYTES,
                                                    (SHORTER_SECOND_BYTES - 1) * FIRST_BYTES,
                                                    256 * LONGER_SECOND_BYTES *FIRST_BYTES};
static uint32_t taken[GLH_CODE_BYTES + 1];

/* Both have codes without their halves. */
static GLH_PAGED(uint32_t, tags, GLH_INDEX_ID_BITS, 12);
static struct glh_index by_tag;

static uint32_t new_code(uint32_t tag, unsigned bytes)
{
    uint32_t number = glh_next_id(&taken[bytes], limits[bytes]);
    if (!number--)
        return 0;
    uint32_t rest = number / FIRST_BYTES;
    uint32_t upper = bytes < 3 ? rest + bytes - 1
                               : rest / LONGER_SECOND_BYTES * 256 + SHORTER_SECOND_BYTES +
                                     rest % LONGER_SECOND_BYTES;
    uint32_t code = upper << 8 | (number % FIRST_BYTES + 1) * 2;
    uint32_t *place = GLH_PAGED_MAKE(tags, code / 2);
    if (!place)
        return 0;
    GLH_STORE(*place, tag);
    glh_index_put(&by_tag, tag, code / 2);
    return code;
}

uint32_t glh_code_for(uint32_t tag, bool is_busy, bool is_among_short)
{
    uint32_t known = glh_index_find(&by_tag, tag) * 2, better = 0;
    unsigned bytes =
        is_busy ? 2 - is_among_short : 2 + (GLH_PEEK(taken[2]) + SPARE_FOR_THE_BUSY > limits[2]);
    unsigned most = known ? glh_code_bytes(known) - 1 : GLH_CODE_BYTES;
    for (; !better && bytes <= most && glh_index_has_room(&by_tag); bytes++)
        better = new_code(tag, bytes);
    return better ?: known;
}

void glh_code_prefetch(uint32_t tag)
{
    glh_index_prefetch(&by_tag, tag);
}

uint32_t glh_tag_with_code(uint32_t code)
{
    const uint32_t *place = GLH_PAGED_FIND(tags, code / 2);
    return place ? GLH_LOAD(*place) : 0;
}
