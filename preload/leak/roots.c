/* Every mapping is a root, less the holes: our own memory, the allocator's, and dead stack. */
#include "preload/leak/roots.h"

#include <gnu/libc-version.h>
#include <link.h>

#include "base/loaded_object.h"
#include "preload/core/next.h"
#include "preload/core/state.h"
#include "preload/core/thread_state.h"
#include "preload/heap/allocator.h"
#include "preload/heap/ignored.h"
#include "preload/leak/memory.h"
#include "preload/leak/threads.h"

extern void *__libc_stack_end;

enum { ARENA_BYTES = 64 << 20 };

struct search {
    struct glh_heap_graph *graph;
    bool is_still;
    struct glh_span libc;
    struct glh_spans holes;
    struct glh_spans dead_stacks; /* holes too, once they are all found */
    struct glh_spans dead_tables; /* the DTVs that glibc keeps for the next threads */
};

static struct glh_span module_at(const void *address)
{
    struct dl_find_object found;
    if (!glh_find_object((uintptr_t)address, &found))
        return (struct glh_span){0};
    return (struct glh_span){(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end};
}

static void add_hole(struct search *search, struct glh_span span)
{
    glh_spans_add(&search->holes, span.start, span.end);
}

/* The heaps of glibc's further arenas are aligned, and begin with their arena's address, the heap
 * before, the bytes in use and the bytes that are writable. */
static void leave_out_arenas(struct search *search, struct glh_span mapping)
{
    uintptr_t heap = (mapping.start + ARENA_BYTES - 1) & -(uintptr_t)ARENA_BYTES;
    for (; heap < mapping.end; heap += ARENA_BYTES) {
        if (glh_ranges_find(&glh_process.mappings, heap, heap + 1).context)
            continue;
        uintptr_t arena = glh_peek(heap), before = glh_peek(heap + GLH_WORD);
        uintptr_t used = glh_peek(heap + 2 * GLH_WORD), writable = glh_peek(heap + 3 * GLH_WORD);
        if (arena > ARENA_BYTES && arena % ARENA_BYTES <= 64 && before % ARENA_BYTES == 0 && used &&
            used <= writable && writable <= ARENA_BYTES && writable % glh_page_bytes() == 0)
            add_hole(search, (struct glh_span){heap, heap + writable});
    }
}

static bool leave_out_if_allocators(struct glh_live_block mapping, void *search)
{
    if (mapping.context == GLH_ALLOCATORS_OWN)
        add_hole(search, (struct glh_span){mapping.start, mapping.start + mapping.bytes});
    return true;
}

static void leave_out_allocator_library(struct search *search)
{
    const struct glh_loaded_module *library = glh_module_at((uintptr_t)glh_next.malloc);
    if (!library || !glh_is_allocator_code(library->record.start))
        return;
    add_hole(search, (struct glh_span){library->record.start, library->record.end});
    GLH_EACH_LINKED (struct glh_scanned_thread, thread, &glh_scanned_threads) {
        uintptr_t local = thread->thread_pointer - library->tls_offset;
        if (GLH_LOAD(thread->is_held))
            add_hole(search, (struct glh_span){local, local + library->tls_bytes});
    }
}

static const struct glh_scanned_thread *thread_with_pointer(uintptr_t pointer)
{
    GLH_EACH_LINKED (struct glh_scanned_thread, thread, &glh_scanned_threads)
        if (GLH_LOAD(thread->is_held) && thread->thread_pointer == pointer)
            return thread;
    return NULL;
}

/* A control block ends its stack's mapping, and has that mapping's start and size side by side. */
static struct glh_span stack_of(uintptr_t control)
{
    for (uintptr_t at = control; at < control + glh_page_bytes(); at += GLH_WORD) {
        struct glh_span stack = {glh_peek(at), glh_peek(at) + glh_peek(at + GLH_WORD)};
        if (stack.start && (stack.start | stack.end) % glh_page_bytes() == 0 &&
            glh_span_holds(stack, control) && stack.end - control <= 2 * glh_page_bytes())
            return stack;
    }
    return (struct glh_span){0};
}

static void note_stack(struct search *search, uintptr_t control)
{
    struct glh_span stack = stack_of(control);
    const struct glh_scanned_thread *thread = thread_with_pointer(control);
    if (thread) {
        if (glh_span_holds(stack, thread->lowest_live))
            glh_spans_add(&search->dead_stacks, stack.start, thread->lowest_live);
        return;
    }
    /* Memory that the program lent to a thread may be in other use by now. */
    if (!stack.start || glh_ranges_find(&glh_process.mappings, control, control + 1).context ||
        module_at((void *)control).start)
        return;
    uintptr_t table = glh_peek(control + GLH_TCB_DTV * GLH_WORD);
    glh_spans_add(&search->dead_tables, table, table);
    if (search->is_still) /* or else it may be that of a thread that did not answer */
        glh_spans_add(&search->dead_stacks, stack.start, stack.end);
}

/* glibc keeps the stacks of finished threads, thread-local data and all, and no list is public. */
static void find_stacks(uintptr_t address, const uintptr_t *words, size_t count, void *search)
{
    uintptr_t canary = ((const uintptr_t *)glh_thread_pointer())[GLH_TCB_CANARY];
    for (size_t i = -address % GLH_TCB_ALIGNMENT / GLH_WORD; i + GLH_TCB_CANARY < count;
         i += GLH_TCB_ALIGNMENT / GLH_WORD) {
        uintptr_t self = address + i * GLH_WORD;
        if (words[i] == self && words[i + GLH_TCB_SELF] == self &&
            words[i + GLH_TCB_CANARY] == canary)
            note_stack(search, self);
    }
}

/* A thread that is on some other stack may come back to any depth of its own. */
static void leave_out_dead_first_stack(struct search *search)
{
    struct glh_span stack = search->graph->maps->first_stack;
    GLH_EACH_LINKED (struct glh_scanned_thread, thread, &glh_scanned_threads) {
        if (thread->tid != glh_process.pid)
            continue;
        if (thread->is_gone)
            add_hole(search, (struct glh_span){stack.start, (uintptr_t)__libc_stack_end});
        else if (GLH_LOAD(thread->is_held) && glh_span_holds(stack, thread->lowest_live))
            add_hole(search, (struct glh_span){stack.start, thread->lowest_live});
    }
}

typedef void piece_visitor(struct search *search, struct glh_span piece);

static void visit_pieces(struct search *search, struct glh_span mapping, piece_visitor *visit)
{
    for (struct glh_span part; glh_spans_next_gap(&search->holes, &mapping, &part);)
        for (struct glh_span piece; glh_spans_next_gap(&search->graph->blocks, &part, &piece);)
            visit(search, piece);
}

static void look_for_stacks(struct search *search, struct glh_span piece)
{
    glh_visit_mapped_words(piece, find_stacks, search);
}

static void find_holes(struct search *search)
{
    const struct glh_maps *maps = search->graph->maps;
    add_hole(search, module_at(&glh_process));
    GLH_EACH_SPAN (mapping, &maps->files)
        if (glh_is_our_memory(mapping->start))
            add_hole(search, *mapping);
    GLH_EACH_SPAN (mapping, &maps->anonymous) {
        if (glh_is_our_memory(mapping->start))
            add_hole(search, *mapping);
        else
            leave_out_arenas(search, *mapping);
    }
    glh_ranges_visit(&glh_process.mappings, 0, UINTPTR_MAX, leave_out_if_allocators, search);
    leave_out_allocator_library(search);
    leave_out_dead_first_stack(search);
    glh_spans_join(&search->holes);
    GLH_EACH_SPAN (mapping, &maps->anonymous)
        visit_pieces(search, *mapping, look_for_stacks);
    GLH_EACH_SPAN (stack, &search->dead_stacks)
        add_hole(search, *stack);
    glh_spans_join(&search->holes);
}

static void add_root(struct search *search, struct glh_span piece)
{
    if (!glh_span_holds(search->libc, piece.start)) {
        glh_graph_add_root(search->graph, piece);
        return;
    }
    uintptr_t end = GLH_MIN(piece.end, search->libc.end);
    glh_graph_add_libc_root(search->graph, (struct glh_span){piece.start, end});
    glh_graph_add_root(search->graph, (struct glh_span){end, piece.end});
}

static bool add_if_programs(struct glh_live_block taken, void *search)
{
    if (taken.context != GLH_ALLOCATORS_OWN)
        visit_pieces(search, (struct glh_span){taken.start, taken.start + taken.bytes}, add_root);
    return true;
}

static void keep_the_ignored(struct glh_heap_graph *graph)
{
    GLH_EACH_SPAN (block, &graph->blocks)
        if (glh_ranges_find(&glh_ignored_blocks, block->start, block->start + 1).context)
            glh_graph_keep(graph, block->start);
}

static void add_mappings(struct search *search)
{
    const struct glh_maps *maps = search->graph->maps;
    GLH_EACH_SPAN (mapping, &maps->anonymous)
        visit_pieces(search, *mapping, add_root);
    GLH_EACH_SPAN (mapping, &maps->files)
        visit_pieces(search, *mapping, add_root);
    visit_pieces(search, maps->first_stack, add_root);
    if (maps->heap.end) /* what the program took with sbrk */
        glh_ranges_visit(&glh_process.mappings, maps->heap.start, maps->heap.end, add_if_programs,
                         search);
    /* Without a randomised layout, the program's last data may be listed as the heap. */
    glh_graph_add_root(
        search->graph,
        (struct glh_span){maps->heap.start,
                          GLH_MIN(maps->heap.end, module_at((void *)maps->heap.start).end)});
    uintptr_t early = (uintptr_t)glh_bootstrap_buffer; /* what libc allocated while we started */
    glh_graph_add_root(search->graph, (struct glh_span){early, early + GLH_BOOTSTRAP_BYTES});
}

/* Our record has the thread's argument in libc's place, and its handlers may run on our stack. */
static void add_record(struct glh_heap_graph *graph, const struct glh_thread_state *record)
{
    int tid = GLH_LOAD(record->tid);
    bool is_alive = tid < 0; /* about to start */
    uintptr_t bottom = (uintptr_t)record->own_alternate_stack.ss_sp;
    struct glh_span stack = {bottom, bottom + record->own_alternate_stack.ss_size};
    GLH_EACH_LINKED (struct glh_scanned_thread, thread, &glh_scanned_threads) {
        if (thread->tid != tid || thread->is_gone)
            continue;
        is_alive = true;
        if (GLH_LOAD(thread->is_held) && glh_span_holds(stack, thread->lowest_live))
            glh_graph_add_root(graph, (struct glh_span){thread->lowest_live, stack.end});
    }
    if (!is_alive)
        return;
    glh_graph_add_root(
        graph, (struct glh_span){(uintptr_t)&record->argument, (uintptr_t)(&record->argument + 1)});
    glh_graph_keep(graph, (uintptr_t)record->programs_alternate_stack.ss_sp);
}

static void add_threads(struct glh_heap_graph *graph)
{
    GLH_EACH_LINKED (struct glh_scanned_thread, thread, &glh_scanned_threads) {
        if (!GLH_LOAD(thread->is_held))
            continue;
        for (size_t i = 0; i < GLH_COUNT_OF(thread->registers); i++)
            glh_graph_add_root(graph, thread->registers[i]);
        glh_graph_keep(graph, thread->lowest_live); /* a stack may be a block */
        glh_graph_keep(graph, thread->thread_pointer);
        glh_graph_keep(graph, glh_peek(thread->thread_pointer + GLH_TCB_DTV * GLH_WORD));
    }
    GLH_EACH_LINKED (struct glh_thread_state, record, &glh_threads)
        add_record(graph, record);
}

/* They are the parent's to judge: a thread that did not come along may have held them. */
static void keep_the_inherited(struct glh_heap_graph *graph)
{
    for (size_t i = 0; i < graph->blocks.count; i++)
        if (!glh_graph_context(graph, i))
            glh_graph_keep(graph, graph->blocks.items[i].start);
}

static const struct glh_loaded_module *module_that_allocated(const struct glh_heap_graph *graph,
                                                             size_t block)
{
    const struct glh_context *context = glh_graph_context(graph, block);
    uint32_t stack = context ? context->stack : 0;
    while (glh_stack_depth(stack) > 1)
        stack = glh_inner_stack(stack);
    return stack ? glh_outermost_rule(stack)->module : NULL;
}

/* The loader aligns some blocks by hand, and keeps no pointer to their starts. An allocator keeps
 * the pointers to its own blocks in data that is no root. */
static void excuse_the_runtimes(struct glh_heap_graph *graph)
{
    bool has_library = glh_is_allocator_code((uintptr_t)glh_next.malloc);
    for (size_t i = 0; i < graph->blocks.count; i++) {
        bool is_possible = graph->kinds[i] == GLH_LEAK_POSSIBLE;
        if (!is_possible && !(has_library && graph->kinds[i] == GLH_LEAK_LOST))
            continue;
        const struct glh_loaded_module *module = module_that_allocated(graph, i);
        if (module && (glh_is_allocator_code(module->record.start) ||
                       (is_possible && glh_module_holds(module, _r_debug.r_ldbase))))
            graph->kinds[i] = GLH_LEAK_REACHABLE;
    }
}

void glh_mark_from_roots(struct glh_heap_graph *graph, bool is_still)
{
    struct search search = {graph, is_still, module_at(gnu_get_libc_version())};
    find_holes(&search);
    add_mappings(&search);
    add_threads(graph);
    keep_the_ignored(graph);
    if (glh_process.generation > 1)
        keep_the_inherited(graph);
    glh_graph_follow(graph);
    excuse_the_runtimes(graph);
    GLH_EACH_SPAN (table, &search.dead_tables)
        glh_graph_excuse(graph, table->start);
}
