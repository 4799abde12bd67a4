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

static bool unpack_loops(json_t *loops, struct glh_access_reading *reading)
{
    reading->loop_count = MIN(json_array_size(loops), GLH_ACCESS_LOOPS);
    for (size_t i = 0; i < reading->loop_count; i++) {
        int motion;
        json_int_t stride, turns, factor;
        if (json_unpack(json_array_get(loops, i), LOOP_FORMAT, &motion, &stride, &turns, &factor) ||
            motion < 0 || motion >= GLH_MOTION_COUNT || !is_sane(stride))
            return false;
        reading->loops[i] = (struct glh_access_loop){motion, stride, turns, factor};
    }
    return true;
}

static bool unpack_spans(json_t *spans, struct glh_access_reading *reading)
{
    reading->span_count = MIN(json_array_size(spans), GLH_ACCESS_SPANS);
    for (size_t i = 0; i < reading->span_count; i++) {
        int is_indexed;
        json_int_t offset, bytes;
        if (json_unpack(json_array_get(spans, i), SPAN_FORMAT, &offset, &bytes, &is_indexed) ||
            !is_sane(offset) || !is_sane(bytes) || bytes <= 0)
            return false;
        reading->spans[i] = (struct glh_access_span){offset, bytes, is_indexed};
    }
    return true;
}

static bool unpack(json_t *answer, struct glh_access_reading *reading)
{
    json_t *callers, *loops, *spans;
    int is_wide, is_partial, is_prefetched, is_pointer;
    json_int_t start, displacement, instruction, global, allocation;
    if (json_unpack(answer, NOTE_FORMAT, "callers", &callers, "loops", &loops, "spans", &spans,
                    "wide", &is_wide, "partial", &is_partial, "prefetched", &is_prefetched, "start",
                    &start, "displacement", &displacement, "origin", &instruction, &is_pointer,
                    &global, &allocation))
        return false;
    *reading = (struct glh_access_reading){
        .loop_start = start,
        .is_wide = is_wide,
        .spans_are_partial = is_partial,
        .is_prefetched = is_prefetched,
        .displacement = displacement,
        .origin = {instruction, is_pointer, .global = global, .allocation = allocation}};
    json_int_t chase = json_integer_value(json_object_get(answer, "chase"));
    reading->chase = chase > 0 && chase < GLH_CHASE_COUNT ? chase : GLH_CHASE_OTHER;
    reading->start_unit = json_integer_value(json_object_get(answer, "start_unit"));
    reading->origin.is_conditional = json_is_true(json_object_get(answer, "conditional"));
    return is_sane(displacement) && is_sane(reading->start_unit) && unpack_loops(loops, reading) &&
           unpack_spans(spans, reading);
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
                        struct glh_access_reading *reading)
{
    const json_t *note = glh_binary_recall(binary, path->instruction);
    json_t *best = json_array_get(note, 0);
    for (size_t i = 1; i < json_array_size(note); i++)
        if (callers_in_common(json_array_get(note, i), path) > callers_in_common(best, path))
            best = json_array_get(note, i);
    return best && (!exactly || callers_in_common(best, path) == GLH_ACCESS_CALLERS) &&
           unpack(best, reading);
}

static json_t *pack(const struct glh_access_path *path, const struct glh_access_reading *reading)
{
    json_t *callers = json_array(), *loops = json_array(), *spans = json_array();
    for (size_t i = 0; i < GLH_ACCESS_CALLERS && path->callers[i]; i++)
        json_array_append_new(callers, json_integer((json_int_t)path->callers[i]));
    for (size_t i = 0; i < reading->loop_count; i++) {
        const struct glh_access_loop *loop = &reading->loops[i];
        json_array_append_new(loops,
                              json_pack(LOOP_FORMAT, (int)loop->motion, (json_int_t)loop->stride,
                                        (json_int_t)loop->turns, (json_int_t)loop->factor));
    }
    for (size_t i = 0; i < reading->span_count; i++) {
        const struct glh_access_span *span = &reading->spans[i];
        json_array_append_new(spans, json_pack(SPAN_FORMAT, (json_int_t)span->offset,
                                               (json_int_t)span->bytes, span->is_indexed));
    }
    const struct glh_access_origin *origin = &reading->origin;
    json_t *answer =
        json_pack(NOTE_FORMAT, "callers", callers, "loops", loops, "spans", spans, "wide",
                  reading->is_wide, "partial", reading->spans_are_partial, "prefetched",
                  reading->is_prefetched, "start", (json_int_t)reading->loop_start, "displacement",
                  (json_int_t)reading->displacement, "origin", (json_int_t)origin->instruction,
                  origin->is_pointer, (json_int_t)origin->global, (json_int_t)origin->allocation);
    json_object_update_new(answer, json_pack("{s:i,s:I,s:b}", "chase", (int)reading->chase,
                                             "start_unit", (json_int_t)reading->start_unit,
                                             "conditional", origin->is_conditional));
    return answer;
}

void glh_pattern_remember(glh_binary *binary, const struct glh_access_path *path,
                          const struct glh_access_reading *reading)
{
    json_t *note = json_array();
    json_array_extend(note, glh_binary_recall(binary, path->instruction));
    json_array_append_new(note, pack(path, reading));
    glh_binary_remember(binary, path->instruction, note);
}
