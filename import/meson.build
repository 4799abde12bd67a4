import_needs = [util, dependency('expat'), libdw, zstd, sim_model]
import_code = declare_dependency(
  link_with: static_library(
    'import', files(
      'output.c',
      'perf/binary.c',
      'perf/file.c',
      'perf/header.c',
      'perf/order.c',
      'perf/perf.c',
      'perf/spaces.c',
      'perf' / arch / 'processor.c',
      'trace/instructions.c',
      'trace/lines.c',
      'trace/members.c',
      'trace/names.c',
      'trace/parse.c',
      'trace/trace.c',
      'valgrind/sentences.c',
      'valgrind/xml.c',
    ),
    include_directories: root,
    dependencies: import_needs,
    link_with: format_library,
  ),
  dependencies: import_needs,
)
