block_map_sources = files('blocks.c', 'memory.c', 'ranges.c')
preload_sources = block_map_sources + files(
  'allocator.c',
  'alternate_stack.c',
  'annotations.c',
  'callers.c',
  'environment.c',
  'file.c',
  'filter.c',
  'frames.c',
  'heap.c',
  'hints.c',
  'hooks_exec.c',
  'hooks_malloc.c',
  'hooks_mmap.c',
  'hooks_process.c',
  'hooks_seccomp.c',
  'leak_graph.c',
  'leak_interior.c',
  'leak_maps.c',
  'leak_memory.c',
  'leak_roots.c',
  'leak_spans.c',
  'leak_table.c',
  'leak_threads.c',
  'leak_wipe.c',
  'leaks.c',
  'learn_x86_64.c',
  'machine_x86_64.c',
  'modules.c',
  'names.c',
  'next.c',
  'output.c',
  'owners.c',
  'paths.c',
  'pools.c',
  'probe.c',
  'process.c',
  'rebind_x86_64.c',
  'rules.c',
  'samples.c',
  'sanitizers.c',
  'signal.c',
  'system.c',
  'tagging.c',
  'tallies.c',
  'targets.c',
  'thread.c',
  'walk.c',
)

# -fexceptions: operator new throws through our hooks, which must then be left.
# -O2 in every build type: a thread's routine must be a tail call.
# Without _FILE_OFFSET_BITS, since the headers would rename mmap to mmap64.
preload_c_args = ['-O2', '-U_FILE_OFFSET_BITS', '-ftls-model=initial-exec', '-fexceptions', '-fno-plt']

foreach library : ['unwind-x86_64', 'unwind']
  cc.find_library(library, has_headers: 'libunwind.h')
endforeach

# libgcc comes first, or libunwind's _Unwind_* functions would take over the program's exceptions.
preload_link_args = [
  '-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions',
  '-Wl,--push-state,--no-as-needed,-lgcc_s,-lunwind-x86_64,--pop-state',
]
