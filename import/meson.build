import_needs = [glib, libdw, zstd, sim_model]
import_code = declare_dependency(
  link_with: static_library(
    'import', files(
      'output.c',
      'perf.c',
      'perf_binary.c',
      'perf_file.c',
      'perf_header.c',
      'perf_order.c',
      'perf_spaces.c',
      'trace.c',
      'trace_lines.c',
      'trace_names.c',
      'trace_parse.c',
    ),
    include_directories: root,
    dependencies: import_needs,
    link_with: format_library,
  ),
  dependencies: import_needs,
)
