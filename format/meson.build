format_sources = files(
  'geometry.c',
  'liveness.c',
  'perf_data_source.c',
  'perf_record.c',
  'settings.c',
  'sources.c',
  'writer.c',
)
format_library = static_library(
  'format', format_sources,
  include_directories: root,
  c_args: ['-ffreestanding'],
  gnu_symbol_visibility: 'hidden',
)
