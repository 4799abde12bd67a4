/* An instruction's note is an array with an answer for each list of callers. Packed recordings
 * hold these, so members may be added but never changed. */
#include <jansson.h>

#include "report/symbols/loops/pattern.h"

#define NOTE_FORMAT "{s:o,s:o,s:o,s:b,s:b,s:b,s:I,s:I,s:[I,b,I,I]}"
#define LOOP_FORMAT "[i,I,I,I]"
#define SPAN_FORMAT "[I,I,b]"

static bool is_sane(json_int_t bytes)
{
    return bytes > -GLH_ACCESS_MAX_BYTES && bytes < GLH_ACCESS_MAX_BYTES;
}

static bool unpack_loops(json_t *loops, struct glh_access_shape *shape)
{
    shape->loop_count = MIN(json_array_size(loops), GLH_ACCESS_LOOPS);
    for (size_t i = 0; i < shape->loop_count; i++) {
        int stride_kind;
        json_int_t stride, iterations, factor;
        if (json_unpack(json_array_get(loops, i), LOOP_FORMAT, &stride_kind, &stride, &iterations,
                        &factor) ||
            stride_kind < 0 || stride_kind >= GLH_STRIDE_KINDS || !is_sane(stride))
            return false;
        shape->loops[i] = (struct glh_access_loop){stride_kind, stride, iterations, factor};
    }
    return true;
}

static bool unpack_spans(json_t *spans, struct glh_access_shape *shape)
{
    shape->span_count = MIN(json_array_size(spans), GLH_ACCESS_SPANS);
    for (size_t i = 0; i < shape->span_count; i++) {
        int is_indexed;
        json_int_t offset, bytes;
        if (json_unpack(json_array_get(spans, i), SPAN_FORMAT, &offset, &bytes, &is_indexed) ||
            !is_sane(offset) || !is_sane(bytes) || bytes <= 0)
            return false;
        shape->spans[i] = (struct glh_access_span){offset, bytes, is_indexed};
    }
    return true;
}

static bool unpack(json_t *answer, struct glh_access_shape *shape)
{
    json_t *callers, *loops, *spans;
    int is_wide, is_partial, is_prefetched, is_pointer;
    json_int_t start, displacement, instruction, global, allocation;
    if (json_unpack(answer, NOTE_FORMAT, "callers", &callers, "loops", &loops, "spans", &spans,
                    "wide", &is_wide, "partial", &is_partial, "prefetched", &is_prefetched, "start",
                    &start, "displacement", &displacement, "origin", &instruction, &is_pointer,
                    &global, &allocation))
        return false;
    *shape = (struct glh_access_shape){
        .loop_start = start,
        .is_wide = is_wide,
        .spans_are_partial = is_partial,
        .is_prefetched = is_prefetched,
        .displacement = displacement,
        .origin = {instruction, is_pointer, .global = global, .allocation = allocation}};
    json_int_t chase = json_integer_value(json_object_get(answer, "chase"));
    shape->chase = chase > 0 && chase < GLH_CHASE_COUNT ? chase : GLH_CHASE_OTHER;
    shape->start_unit = json_integer_value(json_object_get(answer, "start_unit"));
    shape->origin.is_conditional = json_is_true(json_object_get(answer, "conditional"));
    return is_sane(displacement) && is_sane(shape->start_unit) && unpack_loops(loops, shape) &&
           unpack_spans(spans, shape);
}

static size_t callers_in_common(const json_t *answer, const struct glh_access_path *path)
{
    const json_t *callers = json_object_get(answer, "callers");
    size_t count = 0;
    while (count < GLH_ACCESS_CALLERS &&
           (uint64_t)json_integer_value(json_array_get(callers, count)) == path->callers[count])
        count++;
    return count;
}

bool glh_pattern_recall(glh_binary *binary, const struct glh_access_path *path, bool exactly,
                        struct glh_access_shape *shape)
{
    const json_t *note = glh_binary_recall(binary, path->instruction);
    json_t *best = json_array_get(note, 0);
    for (size_t i = 1; i < json_array_size(note); i++)
        if (callers_in_common(json_array_get(note, i), path) > callers_in_common(best, path))
            best = json_array_get(note, i);
    return best && (!exactly || callers_in_common(best, path) == GLH_ACCESS_CALLERS) &&
           unpack(best, shape);
}

static json_t *pack(const struct glh_access_path *path, const struct glh_access_shape *shape)
{
    json_t *callers = json_array(), *loops = json_array(), *spans = json_array();
    for (size_t i = 0; i < GLH_ACCESS_CALLERS && path->callers[i]; i++)
        json_array_append_new(callers, json_integer((json_int_t)path->callers[i]));
    for (size_t i = 0; i < shape->loop_count; i++) {
        const struct glh_access_loop *loop = &shape->loops[i];
        json_array_append_new(
            loops, json_pack(LOOP_FORMAT, (int)loop->stride_kind, (json_int_t)loop->stride,
                             (json_int_t)loop->iterations, (json_int_t)loop->factor));
    }
    for (size_t i = 0; i < shape->span_count; i++) {
        const struct glh_access_span *span = &shape->spans[i];
        json_array_append_new(spans, json_pack(SPAN_FORMAT, (json_int_t)span->offset,
                                               (json_int_t)span->bytes, span->is_indexed));
    }
    const struct glh_access_origin *origin = &shape->origin;
    json_t *answer =
        json_pack(NOTE_FORMAT, "callers", callers, "loops", loops, "spans", spans, "wide",
                  shape->is_wide, "partial", shape->spans_are_partial, "prefetched",
                  shape->is_prefetched, "start", (json_int_t)shape->loop_start, "displacement",
                  (json_int_t)shape->displacement, "origin", (json_int_t)origin->instruction,
                  origin->is_pointer, (json_int_t)origin->global, (json_int_t)origin->allocation);
    json_object_update_new(answer, json_pack("{s:i,s:I,s:b}", "chase", (int)shape->chase,
                                             "start_unit", (json_int_t)shape->start_unit,
                                             "conditional", origin->is_conditional));
    return answer;
}

void glh_pattern_remember(glh_binary *binary, const struct glh_access_path *path,
                          const struct glh_access_shape *shape)
{
    json_t *note = json_array();
    json_array_extend(note, glh_binary_recall(binary, path->instruction));
    json_array_append_new(note, pack(path, shape));
    glh_binary_remember(binary, path->instruction, note);
}
