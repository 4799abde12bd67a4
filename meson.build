project(
  'glheap', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib'],
)

cc = meson.get_compiler('c')
# Each folder with this name holds one processor's code. Generic code includes its arch_*.h.
arch = host_machine.cpu_family()
if host_machine.system() != 'linux' or not import('fs').is_dir('arch' / arch)
  error('glheap has no port to @0@ on @1@.'.format(host_machine.system(), arch))
endif
if not cc.has_header('threads.h')
  error('glheap needs glibc 2.28 or later.')
endif

add_project_arguments(
  '-D_GNU_SOURCE', '-DGLH_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68', '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68',
  '-Wshadow', '-Wstrict-prototypes', '-Wformat=2', '-Wno-format-nonliteral',
  '-Wno-missing-field-initializers',
  language: 'c',
)
root = include_directories('.', 'arch' / arch)

glib = dependency('glib-2.0', version: '>=2.68', include_type: 'system')
jansson = dependency('jansson')
libdw = [dependency('libdw', version: '>=0.186'), dependency('libelf')]
libiberty = cc.find_library('iberty')
libm = cc.find_library('m')
papi = dependency('papi')
zlib = dependency('zlib')
zstd = dependency('libzstd')

subdir('arch' / arch)
subdir('packaging')
subdir('base')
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
  link_with: [sampler_library, format_library, base_library],
  link_args: preload_link_args + preload_decoder_args,
  install: true,
)
glheap = executable(
  'glheap', cli_sources,
  include_directories: root,
  dependencies: [import_code, report_code, papi],
  link_with: [sampler_library, base_library],
  install: true,
)

subdir('tests')
