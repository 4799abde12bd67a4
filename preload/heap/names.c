#include "preload/heap/names.h"

#include "preload/core/memory.h"
#include "preload/core/output.h"
#include "preload/core/state.h"

struct glh_annotations glh_annotations;

static struct glh_link names[1 << 10];
static uint32_t name_count;

/* No libc here: the simulator would count its accesses as the program's. */
static bool spells(const struct glh_name *name, const char *text, size_t length)
{
    size_t same = 0;
    while (same < length && name->text[same] == text[same])
        same++;
    return same == length && !name->text[same];
}

struct glh_name *glh_name_for(const char *text, size_t length)
{
    length = GLH_MIN(length, GLH_MAX_NAME_BYTES);
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 131 + (unsigned char)text[i];
    struct glh_link *bucket = GLH_BUCKET(names, hash);
    GLH_EACH_LINKED (struct glh_name, name, bucket)
        if (spells(name, text, length))
            return name;

    bool has_room =
        glh_writer_has_room(&glh_output.writer) && glh_next_id(&name_count, GLH_MAX_NAMES);
    struct glh_name *name = has_room ? glh_allocate(sizeof *name + length + 1) : NULL;
    if (!name) {
        glh_count(GLH_LOST_NAMES, 1);
        return NULL;
    }
    for (size_t i = 0; i < length; i++)
        ((volatile char *)name->text)[i] = text[i];
    glh_push(bucket, &name->link);
    return name;
}

uint32_t glh_name_id(struct glh_name *name)
{
    if (!name)
        return 0;
    if (GLH_LOAD(name->written_in) != glh_process.generation) {
        name->string = glh_write_string(&glh_output.writer, name->text);
        GLH_STORE(name->written_in, glh_process.generation);
    }
    return name->string;
}

void glh_announce_phase(void)
{
    struct glh_name *phase = glh_annotations.phase;
    if (phase)
        glh_tell_simulator(GLH_REQUEST_PHASE, glh_name_id(phase), (uintptr_t)phase->text, 0, 0, 0);
}
