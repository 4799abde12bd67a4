cli_sources = files(run_command(list_sources, '.', check: true).stdout().split())
