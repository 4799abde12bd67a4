util = declare_dependency(
  link_with: static_library('util', files('error.c', 'progress.c'), include_directories: root, dependencies: glib),
  dependencies: glib,
)
