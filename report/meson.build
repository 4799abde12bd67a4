report_sources = files(
  'read/cursor.c',
  'read/parse.c',
  'read/recording.c',
  'read/repack.c',
  'read/runs.c',
  'trace/names.c',
  'trace/trace.c',
)
subdir('symbols')
subdir('analysis')
subdir('views')

report_needs = [util, jansson, libdw, libiberty, libm, dependency('liblzma'), cc.find_library('dl'), dependency('libprotobuf-c'), zlib, zstd, decoder]
report_code = declare_dependency(
  link_with: static_library(
    'report', report_sources,
    include_directories: root,
    dependencies: report_needs,
    link_with: format_library,
  ),
  dependencies: report_needs,
)
