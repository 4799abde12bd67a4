/* `glheap annotate --asm`: machine instructions, with their costs. */
#include "report/symbols/binary/disassemble.h"
#include "report/views/text/annotate_private.h"

struct instruction {
    uint64_t address;
    const struct glh_mark *mark; /* or NULL */
    bool is_shown;
};

static const struct glh_location *outermost(const struct glh_location *location)
{
    while (location->caller)
        location = location->caller;
    return location;
}

static void add_instruction(const struct glh_annotator *annotator, glh_grid *grid,
                            const struct glh_mark *mark, const struct glh_location *location,
                            const char *text)
{
    g_autofree char *place = location->file ? glh_place(location) : g_strdup("");
    g_autofree char *objects = mark ? glh_describe_mark(mark) : g_strdup("");
    glh_add_mark_cells(annotator, grid, mark);
    glh_grid_styled(grid, GLH_DIM, "%" G_GINT64_MODIFIER "x", location->address);
    glh_grid_styled(grid, mark && mark->is_shown ? GLH_BOLD : GLH_PLAIN, "%s", text);
    glh_grid_styled(grid, GLH_DIM, "%s", place);
    if (*objects)
        glh_grid_note(grid, GLH_MARK_COLUMNS + 1, GLH_ACCENT, "^ %s", objects);
}

static size_t disassemble_at(const struct glh_function_code *code, uint64_t address, char *text)
{
    return glh_disassemble(code->bytes + (address - code->start), code->end - address, address,
                           text);
}

/* Moves the marks that start an instruction of this code out of `left`. */
static GArray *instructions_of(const struct glh_function_code *code, const glh_binary *binary,
                               GPtrArray *left)
{
    g_autoptr(GHashTable) marks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < left->len; i++) {
        const struct glh_mark *mark = left->pdata[i];
        if (mark && mark->binary == binary && mark->location->address >= code->start &&
            mark->location->address < code->end)
            g_hash_table_insert(marks, GSIZE_TO_POINTER(mark->location->address), &left->pdata[i]);
    }
    GArray *instructions = g_array_new(false, false, sizeof(struct instruction));
    char text[GLH_INSTRUCTION_TEXT_BYTES];
    for (uint64_t at = code->start, bytes;
         at < code->end && (bytes = disassemble_at(code, at, text)); at += bytes) {
        void **slot = g_hash_table_lookup(marks, GSIZE_TO_POINTER(at));
        struct instruction instruction = {at, slot ? g_steal_pointer(slot) : NULL};
        g_array_append_val(instructions, instruction);
    }
    return instructions;
}

static void add_function(const struct glh_annotator *annotator, glh_grid *grid,
                         const struct glh_function_code *code, glh_binary *binary, GPtrArray *left)
{
    g_autoptr(GArray) list = instructions_of(code, binary, left);
    struct instruction *instructions = (struct instruction *)list->data;
    guint64 context = annotator->wanted->context;
    for (guint i = 0; i < list->len; i++)
        if (instructions[i].mark && instructions[i].mark->is_shown)
            for (guint near = i - MIN(i, context); near < MIN(i + context + 1, list->len); near++)
                instructions[near].is_shown = true;
    bool has_rows = false;
    for (guint i = 0; i < list->len; i++) {
        char text[GLH_INSTRUCTION_TEXT_BYTES];
        if (!instructions[i].is_shown)
            continue;
        if (has_rows && !instructions[i - 1].is_shown)
            glh_grid_note(grid, GLH_MARK_COLUMNS, GLH_DIM, "...");
        has_rows = true;
        disassemble_at(code, instructions[i].address, text);
        add_instruction(annotator, grid, instructions[i].mark,
                        glh_binary_code(binary, instructions[i].address), text);
    }
}

static void print_function(const struct glh_annotator *annotator, GPtrArray *left, guint first)
{
    const struct glh_mark *mark = left->pdata[first];
    const struct glh_location *function = outermost(mark->location);
    g_autoptr(glh_grid) grid = glh_mark_grid(annotator);
    glh_grid_column(grid, "Address", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Instruction", GLH_COLUMN_TEXT, 0);
    glh_grid_column(grid, "Line", GLH_COLUMN_NAME, 1);
    struct glh_function_code code;
    if (mark->binary && glh_binary_function(mark->binary, mark->location->address, &code))
        add_function(annotator, grid, &code, mark->binary, left);
    bool is_listed = !left->pdata[first];
    for (guint i = first; !is_listed && i < left->len; i++) {
        const struct glh_mark *other = left->pdata[i];
        if (!other || !other->is_shown ||
            outermost(other->location)->function != function->function ||
            other->binary != mark->binary)
            continue;
        add_instruction(annotator, grid, other, other->location, "(the code cannot be read)");
        left->pdata[i] = NULL;
    }
    glh_heading(annotator->terminal, "%s in %s", function->function,
                function->module ? function->module : "no file");
    glh_grid_print(grid);
}

void glh_view_disassembly(const struct glh_terminal *terminal, const glh_profile *profile,
                          const struct glh_annotation *annotation)
{
    const struct glh_annotator annotator = {terminal, profile, annotation};
    g_autoptr(GPtrArray) marks = glh_marks_of(&annotator, true);
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    g_ptr_array_extend(left, marks, NULL, NULL);
    for (guint i = 0; i < MIN(left->len, annotation->top); i++)
        if (left->pdata[i] && ((struct glh_mark *)left->pdata[i])->is_shown)
            print_function(&annotator, left, i);
    glh_print_marks_left(&annotator, marks);
}
