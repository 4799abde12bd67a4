sampler_library = static_library(
  'sampler', files(run_command(list_sources, '.', check: true).stdout().split()),
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
  dependencies: zydis,
  link_with: format_library,
)
