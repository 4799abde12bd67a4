#include "import/valgrind/xml.h"

#include <errno.h>
#include <expat.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "import/valgrind/sentences.h"
#include "util/each.h"
#include "util/error.h"

#define ROOT "valgrindoutput"

/* Expat 2.9 deprecates the older names, which are as wide here. */
#if XML_MAJOR_VERSION == 2 && XML_MINOR_VERSION < 9
#define XML_GetCurrentLineNumber64 XML_GetCurrentLineNumber
#define XML_GetCurrentByteIndex64 XML_GetCurrentByteIndex
#define XML_GetCurrentByteCount64 XML_GetCurrentByteCount
#endif

enum {
    READ_BYTES = 64 << 10,
    MOST_DEPTH = 16,
    MOST_ITEM_BYTES = 16 << 20,
    MOST_BANNER_BYTES = 1 << 20,
    OLDEST_PROTOCOL = 4
};

struct element {
    char *name;
    GString *text;
    GPtrArray *children;
};

struct glh_xml_reader {
    char *name;
    GPtrArray *logs;
    glh_checker_log *log;
    GHashTable *errors;                    /* of `log`, by Valgrind's number for them */
    XML_Parser parser;                     /* NULL outside a document */
    GString *pending;                      /* not yet given to the parser */
    int64_t fed, item_start, document_end; /* in what the parser was given */
    uint64_t lines_before;
    struct element *open[MOST_DEPTH]; /* each child of the root is read whole, and then freed */
    size_t depth;
    GError *error;
};

static void free_element(void *data)
{
    struct element *element = data;
    g_free(element->name);
    g_string_free(element->text, true);
    g_ptr_array_unref(element->children);
    g_free(element);
}

static bool is(const struct element *element, const char *name)
{
    return g_str_equal(element->name, name);
}

static struct element *child(const struct element *parent, const char *name)
{
    for (guint i = 0; parent && i < parent->children->len; i++)
        if (is(parent->children->pdata[i], name))
            return parent->children->pdata[i];
    return NULL;
}

/* Valgrind copies paths and arguments as they are, so they are parsed as Latin-1 and turned back.
 */
static const char *text_of(const struct element *element)
{
    if (!element)
        return NULL;
    g_autoptr(GString) bytes = g_string_sized_new(element->text->len);
    for (const char *at = element->text->str; *at; at = g_utf8_next_char(at))
        g_string_append_c(bytes,
                          (char)(g_utf8_get_char(at) <= UINT8_MAX ? g_utf8_get_char(at) : '?'));
    return g_intern_string(g_strstrip(bytes->str));
}

static uint64_t number_of(const struct element *element)
{
    return element ? g_ascii_strtoull(element->text->str, NULL,
                                      strchr(element->text->str, 'x') ? 16 : 10)
                   : 0;
}

static GArray *read_stack(glh_checker_log *log, const struct element *stack)
{
    if (!stack)
        return NULL;
    GArray *frames = glh_log_array(log, sizeof(struct glh_log_frame));
    GLH_EACH_POINTER (struct element, item, stack->children) {
        const char *folder = text_of(child(item, "dir")), *file = text_of(child(item, "file"));
        g_autofree char *path =
            file ? g_build_filename(folder && *file != '/' ? folder : "", file, NULL) : NULL;
        struct glh_log_frame frame = {number_of(child(item, "ip")), text_of(child(item, "obj")),
                                      text_of(child(item, "fn")), g_intern_string(path),
                                      (uint32_t)number_of(child(item, "line"))};
        g_array_append_val(frames, frame);
    }
    return frames;
}

static void read_error(glh_xml_reader *reader, const struct element *item)
{
    g_autoptr(GArray) notes = g_array_new(false, true, sizeof(struct glh_log_note));
    GLH_EACH_POINTER (struct element, part, item->children) {
        struct glh_log_note note = {0};
        if (g_str_has_suffix(part->name, "what"))
            note.text = text_of(*part->name == 'x' ? child(part, "text") : part);
        if (note.text)
            g_array_append_val(notes, note);
        struct glh_log_note *last =
            notes->len ? &g_array_index(notes, struct glh_log_note, notes->len - 1) : NULL;
        if (is(part, "stack") && last && !last->stack)
            last->stack = read_stack(reader->log, part);
    }
    const char *kind = text_of(child(item, "kind"));
    struct glh_log_error *error = glh_log_add_error(reader->log, kind ? kind : "", notes);
    if (!error)
        return;
    error->suppression = text_of(child(child(item, "suppression"), "rawtext"));
    if (error->kind != GLH_ERROR_LEAK)
        g_hash_table_insert(reader->errors, GSIZE_TO_POINTER(number_of(child(item, "unique"))),
                            error);
}

static void read_counts(glh_xml_reader *reader, const struct element *item)
{
    GLH_EACH_POINTER (struct element, pair, item->children) {
        uint64_t count = number_of(child(pair, "count"));
        struct glh_log_error *error =
            g_hash_table_lookup(reader->errors, GSIZE_TO_POINTER(number_of(child(pair, "unique"))));
        if (is(item, "suppcounts"))
            reader->log->suppressed += count;
        else if (error)
            error->count = MAX(error->count, count);
    }
}

static void read_command(glh_checker_log *log, const struct element *words)
{
    if (!words)
        return;
    g_autoptr(GString) command = g_string_new(NULL);
    GLH_EACH_POINTER (struct element, word, words->children)
        g_string_append_printf(command, "%s%s", command->len ? " " : "", text_of(word));
    log->program = text_of(child(words, "exe"));
    log->command = g_intern_string(command->str);
}

static void refuse(glh_xml_reader *reader, const char *why, const char *detail)
{
    if (!reader->error)
        glh_fail(&reader->error, "%s:%" G_GUINT64_FORMAT ": %s%.80s", reader->name,
                 reader->lines_before + XML_GetCurrentLineNumber64(reader->parser), why, detail);
    XML_StopParser(reader->parser, false);
}

static void read_item(glh_xml_reader *reader, const struct element *item)
{
    glh_checker_log *log = reader->log;
    if (is(item, "protocolversion") && number_of(item) < OLDEST_PROTOCOL)
        refuse(reader, "the Valgrind that wrote this is too old; its protocol version is ",
               text_of(item));
    else if (is(item, "protocoltool") &&
             !g_strv_contains((const char *[]){"memcheck", "helgrind", NULL},
                              log->tool = text_of(item)))
        refuse(reader, "only Memcheck's and Helgrind's logs can be read, and this is from ",
               log->tool);
    else if (is(item, "pid"))
        log->pid = number_of(item);
    else if (is(item, "args"))
        read_command(log, child(item, "argv"));
    else if (is(item, "status"))
        log->is_finished = g_strcmp0(text_of(child(item, "state")), "FINISHED") == 0;
    else if (is(item, "error"))
        read_error(reader, item);
    else if (is(item, "errorcounts") || is(item, "suppcounts"))
        read_counts(reader, item);
    else if (is(item, "announcethread") && child(item, "stack"))
        g_ptr_array_add(log->thread_starts, read_stack(log, child(item, "stack")));
    else if (is(item, "fatal_signal") && child(item, "signame"))
        glh_log_add_signal(log, text_of(child(item, "signame")),
                           read_stack(log, child(item, "stack")));
}

static void start_element(void *data, const char *name, const char **attributes)
{
    (void)attributes;
    glh_xml_reader *reader = data;
    if (!reader->depth && !g_str_equal(name, ROOT))
        refuse(reader, "this is not Valgrind's XML; it starts with the element ", name);
    else if (reader->depth == MOST_DEPTH)
        refuse(reader, "elements are nested deeper than Valgrind nests them, at ", name);
    if (reader->error)
        return;
    struct element *element = g_new(struct element, 1);
    *element = (struct element){g_strdup(name), g_string_new(NULL),
                                g_ptr_array_new_with_free_func(free_element)};
    if (reader->depth)
        g_ptr_array_add(reader->open[reader->depth - 1]->children, element);
    reader->open[reader->depth++] = element;
}

static void end_element(void *data, const char *name)
{
    (void)name;
    glh_xml_reader *reader = data;
    if (reader->error || --reader->depth > 1)
        return;
    reader->item_start = XML_GetCurrentByteIndex64(reader->parser) +
                         (int64_t)XML_GetCurrentByteCount64(reader->parser);
    if (reader->depth) {
        read_item(reader, reader->open[1]);
        g_ptr_array_set_size(reader->open[0]->children, 0);
    } else {
        reader->document_end = reader->item_start;
        XML_StopParser(reader->parser, false);
    }
}

static void add_text(void *data, const char *text, int length)
{
    glh_xml_reader *reader = data;
    if (reader->depth > 1)
        g_string_append_len(reader->open[reader->depth - 1]->text, text, length);
}

/* Entities can be declared only there. */
static void refuse_document_type(void *reader, const char *name, const char *system,
                                 const char *public, int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    refuse(reader, "Valgrind writes no DOCTYPE, and entities are never read", "");
}

static void end_document(glh_xml_reader *reader)
{
    g_clear_pointer(&reader->parser, XML_ParserFree);
    g_clear_pointer(&reader->open[0], free_element);
    reader->depth = 0;
}

static void skip(glh_xml_reader *reader, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        reader->lines_before += reader->pending->str[i] == '\n';
    g_string_erase(reader->pending, 0, (gssize)bytes);
}

/* Skips a banner. A child that shared its parent's file leaves elements after the root's end. */
static bool start_document(glh_xml_reader *reader)
{
    static const char *const starts[] = {"<?xml", "<!DOCTYPE", ("<" ROOT), "<status>", "<error>"};
    const char *text = reader->pending->str, *first = NULL;
    bool is_rest = false;
    for (size_t i = 0; i < (reader->log ? G_N_ELEMENTS(starts) : 3); i++) {
        const char *at = strstr(text, starts[i]);
        if (at && (!first || at < first))
            first = at, is_rest = i >= 3;
    }
    if (!first)
        return false;
    skip(reader, (size_t)(first - text));
    if (is_rest) {
        g_string_prepend(reader->pending, "<" ROOT ">");
    } else {
        g_ptr_array_add(reader->logs, reader->log = glh_checker_log_new());
        g_hash_table_remove_all(reader->errors);
    }
    reader->fed = reader->item_start = reader->document_end = 0;
    reader->parser = XML_ParserCreate("ISO-8859-1");
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, start_element, end_element);
    XML_SetCharacterDataHandler(reader->parser, add_text);
    XML_SetStartDoctypeDeclHandler(reader->parser, refuse_document_type);
    return true;
}

static void parse_pending(glh_xml_reader *reader)
{
    GString *pending = reader->pending;
    while (!reader->error && (reader->parser || start_document(reader))) {
        bool is_good =
            XML_Parse(reader->parser, pending->str, (int)pending->len, false) == XML_STATUS_OK;
        if (!reader->document_end) {
            reader->fed += (int64_t)pending->len;
            g_string_truncate(pending, 0);
            if (!is_good)
                refuse(reader,
                       "the XML is damaged (give each process its own file, with "
                       "--xml-file=NAME.%p.xml): ",
                       XML_ErrorString(XML_GetErrorCode(reader->parser)));
            else if (reader->fed - reader->item_start > MOST_ITEM_BYTES)
                refuse(reader, "an element is longer than 16 MiB", "");
            return;
        }
        reader->lines_before += XML_GetCurrentLineNumber64(reader->parser) - 1;
        g_string_erase(pending, 0,
                       CLAMP(reader->document_end - reader->fed, 0, (int64_t)pending->len));
        end_document(reader);
    }
}

static bool refuse_as_foreign(const glh_xml_reader *reader, GError **error)
{
    const char *text = reader->pending->str;
    const char *why = !reader->pending->len ? "it is empty"
                      : g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff")
                          ? "it is in UTF-16; save it as UTF-8"
                      : strstr(text, "== ")
                          ? "it is Valgrind's text; run Valgrind with --xml=yes --xml-file=FILE"
                          : "it has no <" ROOT "> element";
    return glh_fail(error, "%s is not Memcheck's or Helgrind's XML: %s", reader->name, why);
}

bool glh_xml_reader_read(glh_xml_reader *reader, int descriptor, GError **error)
{
    g_autofree char *bytes = g_malloc(READ_BYTES);
    ssize_t count;
    while (!reader->error && (count = read(descriptor, bytes, READ_BYTES)) != 0) {
        if (count < 0)
            return glh_fail(error, "cannot read %s: %s", reader->name, g_strerror(errno));
        /* XML allows no control characters, but Valgrind copies them from arguments. */
        for (char *at = bytes; at < bytes + count; at++)
            *at = (unsigned char)*at < ' ' && *at != '\n' && *at != '\r' ? ' ' : *at;
        g_string_append_len(reader->pending, bytes, count);
        parse_pending(reader);
        if (reader->pending->len > MOST_BANNER_BYTES)
            return refuse_as_foreign(reader, error);
    }
    return !reader->error || glh_fail(error, "%s", reader->error->message);
}

GPtrArray *glh_checker_logs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)glh_checker_log_free);
}

glh_xml_reader *glh_xml_reader_new(const char *name, GPtrArray *logs)
{
    glh_xml_reader *reader = g_new(glh_xml_reader, 1);
    *reader = (glh_xml_reader){g_strdup(name), logs, .errors = g_hash_table_new(NULL, NULL),
                               .pending = g_string_new(NULL)};
    return reader;
}

void glh_xml_reader_free(glh_xml_reader *reader)
{
    end_document(reader);
    g_clear_error(&reader->error);
    g_hash_table_unref(reader->errors);
    g_string_free(reader->pending, true);
    g_free(reader->name);
    g_free(reader);
}

bool glh_read_checker_log(const char *path, GPtrArray *logs, GError **error)
{
    int descriptor = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return glh_fail(error, "cannot open %s: %s", path, g_strerror(errno));
    g_autoptr(glh_xml_reader) reader = glh_xml_reader_new(path, logs);
    guint first = logs->len;
    bool is_read = glh_xml_reader_read(reader, descriptor, error);
    close(descriptor);
    if (!is_read)
        return false;
    if (!reader->log)
        return refuse_as_foreign(reader, error);
    return ((glh_checker_log *)logs->pdata[first])->tool ||
           glh_fail(error, "%s ends before it says which of Valgrind's tools wrote it", path);
}
