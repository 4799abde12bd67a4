# glheap finds its other files from where it lies itself, so an installed tree can be moved.
prefix = get_option('prefix')
relative_path = [find_program('realpath'), '--canonicalize-missing', '--no-symlinks', '--relative-to']
foreach folder : ['libdir', 'libexecdir']
  path = run_command(relative_path, prefix / get_option('bindir'), prefix / get_option(folder), check: true)
  add_project_arguments('-DGLH_@0@_FROM_BINDIR="@1@"'.format(folder.to_upper(), path.stdout().strip()), language: 'c')
endforeach

install_headers('../include/glheap.h', '../include/glheap.f90')
install_data('glheap.bash', rename: 'glheap', install_dir: get_option('datadir') / 'bash-completion/completions')

configure_file(
  input: 'glheap.1.in',
  output: 'glheap.1',
  configuration: {'version': meson.project_version()},
  install_dir: get_option('mandir') / 'man1',
)

pkgconfig_dir = get_option('datadir') / 'pkgconfig'
configure_file(
  input: 'glheap.pc.in',
  output: 'glheap.pc',
  configuration: {
    'version': meson.project_version(),
    'prefix': run_command(relative_path, prefix / pkgconfig_dir, prefix, check: true).stdout().strip(),
    'includedir': get_option('includedir'),
    'libdir': get_option('libdir'),
  },
  install_dir: pkgconfig_dir,
)
