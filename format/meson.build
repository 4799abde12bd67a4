format_sources = files(run_command(list_sources, '.', check: true).stdout().split())
format_library = static_library(
  'format', format_sources,
  include_directories: root,
  c_args: ['-ffreestanding'],
  gnu_symbol_visibility: 'hidden',
)
