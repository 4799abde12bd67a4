block_map_sources = files('blocks.c', 'memory.c', 'ranges.c')
preload_sources = files(run_command(list_sources, '.', check: true).stdout().split())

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
