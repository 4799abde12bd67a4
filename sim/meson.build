# The model and its counts need no libc. They are built once for glheap and once for the tool.
sim_shared_sources = files(
  'model/cache.c',
  'model/delays.c',
  'model/guesses.c',
  'model/hierarchy.c',
  'model/pipeline.c',
  'count/counts.c',
  'count/explain.c',
  'count/rows.c',
  'count/simulator.c',
  'count/timing.c',
  'whatif/mapping.c',
  'whatif/study.c',
  'whatif/trials.c',
)
sim_model = declare_dependency(
  link_with: static_library(
    'sim', sim_shared_sources, 'host_memory.c', 'model/invalidate.c',
    include_directories: root,
    dependencies: glib,
    link_with: format_library,
  ),
)

valgrind = dependency('valgrind', required: false, include_type: 'system')
sim_built = valgrind.found()
if sim_built
  sim_install_dir = get_option('libexecdir') / 'glheap'
  valgrind_arch = valgrind.get_variable('arch')
  valgrind_platform = valgrind.get_variable('platform')
  tool_name = 'glheap-' + valgrind_platform
  # Static, so that LD_PRELOAD passes it by.
  executable(
    'glheap-launcher', 'launcher.c',
    include_directories: root,
    c_args: '-DGLH_TOOL_NAME="@0@"'.format(tool_name),
    link_args: '-static',
    override_options: ['b_sanitize=none', 'b_pie=false'],
    install: true,
    install_dir: sim_install_dir,
  )

  shared_module(
    'glheap-openmp', 'openmp/annotations.c',
    dependencies: valgrind.partial_dependency(compile_args: true, includes: true),
    override_options: ['b_sanitize=none', 'b_coverage=false'],
    install: true,
    install_dir: sim_install_dir,
  )

  valgrind_parts = [valgrind.partial_dependency(compile_args: true, includes: true)]
  foreach part : ['coregrind', 'vex', 'gcc-sup']
    valgrind_parts += cc.find_library(part + '-' + valgrind_platform, dirs: valgrind.get_variable('libdir') / 'valgrind')
  endforeach

  # A tool is a static program with no libc, at the address where Valgrind's core expects it.
  executable(
    tool_name,
    sim_shared_sources, format_sources,
    files(
      'tool/branches.c',
      'tool/calls.c',
      'tool/collect.c',
      'tool/events.c',
      'tool/instrument.c',
      'tool/loading.c',
      'tool/main.c',
      'tool/messages.c',
      'tool/modules.c',
      'tool/objects.c',
      'tool/paths.c',
      'tool/samples.c',
      'tool/sites.c',
      'tool/threads.c',
      'tool/timing.c',
      'tool/trace.c',
      'tool/whatif.c',
      'tool/window.c',
      'tool/host/binary.c',
      'tool/host/core.c',
      'tool/host/prune.c',
      'tool/host/ranges.c',
      'tool/host/widen.c',
    ),
    include_directories: [root, 'tool' / arch],
    c_args: [
      '-DVGO_linux=1', '-DVGA_@0@=1'.format(valgrind_arch), '-DVGP_@0@_linux=1'.format(valgrind_arch),
      '-DVGPV_@0@_linux_vanilla=1'.format(valgrind_arch),
      '-U_FORTIFY_SOURCE', '-ffreestanding', '-fno-stack-protector', '-fno-strict-aliasing', '-fno-pie',
    ],
    dependencies: valgrind_parts,
    link_args: [
      '-static', '-nodefaultlibs', '-nostartfiles', '-Wl,-u,_start', '-Wl,--build-id=none',
      '-Wl,-Ttext-segment=' + valgrind.get_variable('valt_load_address'),
      '-Wl,--wrap=vgModuleLocal_read_debuginfo_dwarf3', '-Wl,--wrap=vgPlain_getenv',
      '-Wl,--wrap=vgPlain_dmsg', '-Wl,--wrap=vgPlain_di_notify_mmap', '-Wl,--wrap=sanityCheckIRSB',
      '-lgcc',
    ],
    override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lto=false', 'b_pie=false', 'optimization=2'],
    install: true,
    install_dir: sim_install_dir,
  )
endif
