project(
  'glheap', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib'],
)

cc = meson.get_compiler('c')
if host_machine.system() != 'linux' or host_machine.cpu_family() != 'x86_64'
  error('glheap supports only Linux on x86-64, and this is @0@ on @1@.'.format(
    host_machine.system(), host_machine.cpu_family()))
endif
if not cc.has_function('_dl_find_object')
  error('glheap needs glibc 2.35 or later.')
endif

add_project_arguments(
  '-D_GNU_SOURCE', '-DGLH_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wformat=2', '-Wno-format-nonliteral',
  '-Wno-missing-field-initializers',
  language: 'c',
)
# Each folder with this name holds one processor's code. Generic code includes its arch_*.h.
arch = host_machine.cpu_family()
root = include_directories('.', 'arch' / arch)

glib = dependency('glib-2.0', version: '>=2.72', include_type: 'system')
jansson = dependency('jansson')
libdw = [dependency('libdw'), dependency('libelf')]
libiberty = cc.find_library('iberty')
libm = cc.find_library('m')
papi = dependency('papi')
zlib = dependency('zlib')
zstd = dependency('libzstd')
zydis = cc.find_library('Zydis')

subdir('packaging')
subdir('format')
subdir('util')
subdir('sampler')
subdir('preload')
subdir('sim')
subdir('import')
subdir('report')
subdir('cli')

# The two products are defined here so that they land at the top of the build folder.
libglheap = shared_library(
  'glheap', preload_sources,
  include_directories: [root, 'preload' / arch],
  c_args: preload_c_args,
  gnu_symbol_visibility: 'hidden',
  link_with: [sampler_library, format_library],
  link_args: preload_link_args,
  install: true,
)
glheap = executable(
  'glheap', cli_sources,
  include_directories: root,
  dependencies: [import_code, report_code, papi],
  link_with: sampler_library,
  install: true,
)

subdir('tests')
