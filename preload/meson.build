preload_sources = files(run_command(list_sources, '.', check: true).stdout().split())
preload_c_args = ['-ftls-model=initial-exec', '-fexceptions']
preload_link_args = []
