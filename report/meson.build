report_sources = files(run_command(list_sources, '.', 'read', 'symbols', 'analysis', 'views', check: true).stdout().split())
report_needs = [glib, jansson, libdw, libiberty, libm, zlib, zstd, zydis]
report_code = declare_dependency(
  link_with: static_library(
    'report', report_sources,
    include_directories: root,
    dependencies: report_needs,
    link_with: format_library,
  ),
  dependencies: report_needs,
)
