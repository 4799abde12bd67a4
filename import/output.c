#include "import/output.h"

glh_output *glh_output_new(uint64_t capacity)
{
    glh_output *output = g_new0(glh_output, 1);
    output->lanes = g_rand_new_with_seed(1);
    glh_writer_init(&output->writer, g_malloc0(capacity), capacity,
                    g_malloc0(glh_writer_state_bytes(capacity)),
                    (uint64_t)g_random_int() << 32 | g_random_int());
    return output;
}

void glh_output_free(glh_output *output)
{
    g_free(output->writer.header);
    g_free(output->writer.slot_states);
    g_rand_free(output->lanes);
    g_free(output);
}

bool glh_output_add_sample(glh_output *output, const struct glh_sample *sample)
{
    return glh_write_sample(&output->writer, sample, g_rand_int(output->lanes));
}

GBytes *glh_output_finish(glh_output *output)
{
    struct glh_header *header = output->writer.header;
    header->flags |= GLH_ENDED;
    return g_bytes_new_static(header, header->used_bytes);
}
