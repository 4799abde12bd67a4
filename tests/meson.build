# tests/product/test_unit.py runs these. They are built by `make test`, so plain `make` needs no cmocka.
cmocka = dependency('cmocka', required: false, disabler: true)
preload_parts = static_library(
  'preload_parts', block_map_sources, '../preload/unwind/cfi.c',
  include_directories: root, build_by_default: false)
unit_tests = []
foreach name : [
  'test_blocks',
  'test_cache',
  'test_cfi',
  'test_index',
  'test_loaded_object',
  'test_perf_samples',
  'test_reader',
  arch / 'test_recovery',
  'test_settings',
  'test_terminal',
  'test_timer',
  'test_writer',
]
  unit_tests += executable(
    import('fs').name(name), 'unit' / name + '.c',
    include_directories: root,
    dependencies: [cmocka, import_code, report_code, dependency('threads')],
    link_with: [sampler_library, preload_parts, base_library],
    build_by_default: false,
  )
endforeach
alias_target('unit-tests', unit_tests)

# fuzz/run builds these, with clang.
foreach name : ['names', 'perf_data', 'recording', 'trace', 'unwind_table', 'valgrind_xml']
  executable(
    'fuzz_' + name, 'fuzz/fuzz_' + name + '.c',
    include_directories: root,
    dependencies: [import_code, report_code],
    link_with: [sampler_library, preload_parts, base_library],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
