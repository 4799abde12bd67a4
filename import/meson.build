import_needs = [glib, libdw, zstd, sim_model]
import_code = declare_dependency(
  link_with: static_library(
    'import', files(run_command(list_sources, '.', check: true).stdout().split()),
    include_directories: root,
    dependencies: import_needs,
    link_with: format_library,
  ),
  dependencies: import_needs,
)
