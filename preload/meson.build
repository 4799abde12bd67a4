block_map_sources = files('core/blocks.c', 'core/memory.c', 'core/ranges.c', 'core/tree.c')
preload_sources = block_map_sources + files(
  'process.c',
  'thread.c',
  'core/bus_error.c',
  'core/environment.c',
  'core/family.c',
  'core/file.c',
  'core/job.c',
  'core/next.c',
  'core/output.c',
  'core/sanitizers.c',
  'core/signal.c',
  'core/state.c',
  'core/system.c',
  'core/thread_state.c',
  'heap/allocator.c',
  'heap/callers.c',
  'heap/heap.c',
  'heap/stack_cache.c',
  'heap/names.c',
  'heap/contexts.c',
  'heap/signatures.c',
  'heap/pools.c',
  'heap/tagging.c',
  'heap/counters.c',
  'heap/wipe.c',
  'hooks/annotations.c',
  'hooks/exec.c',
  'hooks/filter.c',
  'hooks/limits.c',
  'hooks/malloc.c',
  'hooks/mmap.c',
  'hooks/process.c',
  'hooks/seccomp.c',
  'hooks/signals.c',
  'hooks' / arch / 'syscall.c',
  'leak/graph.c',
  'leak/interior.c',
  'leak/leaks.c',
  'leak/maps.c',
  'leak/memory.c',
  'leak/roots.c',
  'leak/spans.c',
  'leak/table.c',
  'leak/threads.c',
  'sample/alternate_stack.c',
  'sample/drain.c',
  'sample/frames.c',
  'sample/probe.c',
  'sample/samples.c',
  'sample/handler.c',
  'sample/targets.c',
  'unwind/cfi.c',
  'unwind/frames.c',
  'unwind/modules.c',
  'unwind/rules.c',
  'unwind/walk.c',
  arch / 'cpu.c',
  arch / 'rebind.c',
)

# -fexceptions: operator new throws through our hooks, which must then be left.
# -O2 in every build type: a thread's routine must be a tail call.
# Without _FILE_OFFSET_BITS, since the headers would rename mmap to mmap64.
preload_c_args = ['-O2', '-U_FILE_OFFSET_BITS', '-ftls-model=initial-exec', '-fexceptions', '-fno-plt']

preload_link_args = ['-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions']
# Before glibc 2.34, a libpthread that was loaded later would take our signal for itself.
if not cc.has_function('pthread_create')
  preload_link_args += '-Wl,--push-state,--no-as-needed,-lpthread,-ldl,--pop-state'
endif
