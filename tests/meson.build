# tests/test_unit.py runs these. They are built by `make test`, so plain `make` needs no cmocka.
cmocka = dependency('cmocka', required: false, disabler: true)
fs = import('fs')
block_map = static_library(
  'block_map', block_map_sources, include_directories: root, build_by_default: false)
unit_tests = []
foreach source : run_command(list_sources, 'unit', check: true).stdout().split()
  unit_tests += executable(
    fs.stem(source), source,
    include_directories: root,
    dependencies: [cmocka, import_code, report_code, dependency('threads')],
    link_with: [sampler_library, block_map],
    build_by_default: false,
  )
endforeach
alias_target('unit-tests', unit_tests)
