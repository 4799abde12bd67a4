#include "import/trace/names.h"

#include "format/metadata.h"

#define WORD_OF(text) ((struct glh_word){text, sizeof(text) - 1})

struct owner {
    uint32_t id;
    struct glh_owner_counters *counters;
};

struct block {
    uint64_t bytes;
    struct glh_owner_counters *counters;
};

struct glh_trace_names {
    struct glh_row_sink *sink;
    struct glh_table_writer labels;
    struct glh_counts strings, functions, owners;
    GHashTable *blocks; /* by start */
    uint64_t live_bytes;
    struct glh_metadata_entry *peak_bytes, *peak_time;
};

glh_trace_names *glh_trace_names_new(struct glh_row_sink *sink)
{
    glh_trace_names *names = g_new0(glh_trace_names, 1);
    names->sink = sink;
    names->strings = names->functions = (struct glh_counts)GLH_COUNTS_OF(uint64_t);
    names->owners = (struct glh_counts)GLH_COUNTS_OF(struct owner);
    names->blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    glh_write_table(sink->writer, &names->labels, GLH_TABLE_LABELS, GLH_LABELS_COLUMNS,
                    GLH_LABELS_KEYS);
    names->peak_bytes = glh_write_metadata(sink->writer, GLH_META_PEAK_BYTES, NULL, 0);
    names->peak_time = glh_write_metadata(sink->writer, GLH_META_PEAK_NS, NULL, 0);
    return names;
}

void glh_trace_names_free(glh_trace_names *names)
{
    glh_counts_clear(&names->strings);
    glh_counts_clear(&names->functions);
    glh_counts_clear(&names->owners);
    g_hash_table_unref(names->blocks);
    g_free(names);
}

/* Two names are looked up for each line, so 128 bits of hash stand in for comparing them. */
static inline __attribute__((always_inline)) struct glh_row_key key_of(struct glh_word text,
                                                                       uint64_t kind)
{
    struct glh_row_key key = {0, 0, text.length << 8 | kind};
    for (size_t at = 0; at < text.length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (text.length >= sizeof word)
            memcpy(&word, text.chars + MIN(at, text.length - sizeof word), sizeof word);
        else
            for (size_t i = 0; i < text.length; i++)
                word = word << 8 | (uint8_t)text.chars[i];
        key.a = (key.a ^ key.a >> 29 ^ word) * 0x9e3779b97f4a7c15ULL;
        key.b = (key.b ^ key.b >> 37) * 0xd6e8feb86659fd93ULL + word;
    }
    return key;
}

uint32_t glh_trace_string(glh_trace_names *names, struct glh_word text)
{
    uint32_t *id = glh_counts_at(&names->strings, key_of(text, 0));
    if (!*id && text.length) {
        g_autofree char *copy = g_strndup(text.chars, text.length);
        *id = glh_write_string(names->sink->writer, copy);
    }
    return *id;
}

static void write_label(glh_trace_names *names, glh_instruction_id place, struct glh_word function)
{
    const char *colons = g_strstr_len(function.chars, (gssize)function.length, "::");
    struct glh_word library = {function.chars, colons ? (size_t)(colons - function.chars) : 0};
    if (colons)
        function = (struct glh_word){colons + 2, function.length - library.length - 2};
    if (g_str_has_prefix(library.chars, "NONE::"))
        library.length = 0;
    glh_write_row(
        names->sink->writer, &names->labels,
        (uint64_t[]){place, glh_trace_string(names, function), glh_trace_string(names, library)});
}

void glh_trace_label(glh_trace_names *names, glh_instruction_id place, const char *text)
{
    write_label(names, place, (struct glh_word){text, strlen(text)});
}

glh_instruction_id glh_trace_function(glh_trace_names *names, const struct glh_trace_entry *access)
{
    glh_instruction_id *place = glh_counts_at(&names->functions, key_of(access->function, 0));
    if (!*place) {
        *place = names->functions.count;
        write_label(names, *place, access->function);
    }
    return *place;
}

static struct owner *owner_of(glh_trace_names *names, struct glh_word name, enum glh_origin origin)
{
    struct owner *owner = glh_counts_at(&names->owners, key_of(name, origin));
    if (!owner->id) {
        owner->id = (uint32_t)names->owners.count;
        glh_write(names->sink->writer, GLH_CHUNK_OWNERS,
                  &(struct glh_owner){owner->id, 0, glh_trace_string(names, name), origin});
    }
    return owner;
}

glh_object_id glh_trace_subject(glh_trace_names *names, const struct glh_trace_entry *access)
{
    if (access->name.length)
        return glh_object_id_owned(GLH_TARGET_BLOCK,
                                   owner_of(names, access->name, access->origin)->id);
    if (access->segment == 'G')
        return glh_object_id_owned(
            GLH_TARGET_BLOCK, owner_of(names, WORD_OF("unnamed globals"), GLH_FROM_GLOBAL)->id);
    return glh_object_id_owned(access->segment == 'S'   ? GLH_TARGET_STACK
                               : access->segment == 'H' ? GLH_TARGET_ALLOCATOR
                                                        : GLH_TARGET_UNKNOWN,
                               0);
}

/* Call before the counters change. */
static void keep_bytes_at_peak(const glh_trace_names *names, struct glh_owner_counters *counters)
{
    uint32_t epoch = names->sink->writer->header->peak_epoch;
    if (counters->peak_epoch != epoch)
        counters->bytes_at_peak = counters->bytes - counters->freed_bytes;
    counters->peak_epoch = epoch;
}

void glh_trace_release(glh_trace_names *names, uint64_t start)
{
    const struct block *block = g_hash_table_lookup(names->blocks, GSIZE_TO_POINTER(start));
    if (!block)
        return;
    keep_bytes_at_peak(names, block->counters);
    block->counters->frees++;
    block->counters->freed_bytes += block->bytes;
    names->live_bytes -= block->bytes;
    g_hash_table_remove(names->blocks, GSIZE_TO_POINTER(start));
}

void glh_trace_allocate(glh_trace_names *names, const struct glh_trace_entry *allocation,
                        uint64_t time)
{
    struct glh_writer *writer = names->sink->writer;
    glh_trace_release(names, allocation->address);
    struct owner *owner = owner_of(names, allocation->name, allocation->origin);
    if (!owner->counters)
        owner->counters =
            glh_write(writer, GLH_CHUNK_COUNTERS, &(struct glh_owner_counters){owner->id});
    struct block block = {allocation->bytes, owner->counters};
    if (!block.counters)
        return;
    g_hash_table_insert(names->blocks, GSIZE_TO_POINTER(allocation->address),
                        g_memdup2(&block, sizeof block));
    struct glh_owner_counters *counters = block.counters;
    keep_bytes_at_peak(names, counters);
    counters->allocations++;
    counters->bytes += block.bytes;
    counters->most_bytes = MAX(counters->most_bytes, counters->bytes - counters->freed_bytes);
    counters->largest_block = MAX(counters->largest_block, block.bytes);
    names->live_bytes += block.bytes;
    if (names->live_bytes > names->peak_bytes->number) {
        names->peak_bytes->number = names->live_bytes;
        names->peak_time->number = time;
        writer->header->peak_epoch++;
    }
}

uint64_t glh_trace_block_bytes(const glh_trace_names *names, uint64_t start)
{
    const struct block *block = g_hash_table_lookup(names->blocks, GSIZE_TO_POINTER(start));
    return block ? block->bytes : 0;
}
