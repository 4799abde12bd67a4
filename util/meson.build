util_needs = [glib, libdw]
util = declare_dependency(
  link_with: static_library(
    'util', files('build_id.c', 'error.c', 'progress.c'),
    include_directories: root,
    dependencies: util_needs,
  ),
  dependencies: util_needs,
)
