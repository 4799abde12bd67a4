report_sources = files(run_command(list_sources, '.', 'read', 'symbols', 'analysis', 'views', check: true).stdout().split())

page_files = files(
  'views/page/page.html',
  'views/page/frame.css',
  'views/page/theme.css',
  'views/page/views.css',
  'views/page/charts.js',
  'views/page/compare.js',
  'views/page/dom.js',
  'views/page/figures.js',
  'views/page/flame.js',
  'views/page/heap.js',
  'views/page/layout.js',
  'views/page/levels.js',
  'views/page/main.js',
  'views/page/object.js',
  'views/page/overview.js',
  'views/page/sets.js',
  'views/page/source.js',
  'views/page/table.js',
)
chart_js = '/usr/share/javascript/chart.js/chart.min.js'
if not import('fs').is_file(chart_js)
  error('glheap needs Chart.js 3 (libjs-chart.js on Debian) at ' + chart_js)
endif
report_sources += custom_target(
  output: 'page.c',
  input: ['views/page/embed.py', page_files, chart_js],
  command: [find_program('python3'), '@INPUT@', '--output', '@OUTPUT@'],
)

report_sources += custom_target(
  output: ['export_pprof.pb-c.c', 'export_pprof.pb-c.h'],
  input: 'views/export_pprof.proto',
  command: [
    find_program('protoc-c'), '--c_out=@OUTDIR@', '-I', '@CURRENT_SOURCE_DIR@/views', '@INPUT@',
  ],
)

report_needs = [glib, jansson, libdw, libiberty, libm, dependency('libprotobuf-c'), zlib, zstd, zydis]
report_code = declare_dependency(
  link_with: static_library(
    'report', report_sources,
    include_directories: root,
    dependencies: report_needs,
    link_with: format_library,
  ),
  dependencies: report_needs,
)
