base_library = static_library(
  'base', 'loaded_object.c', include_directories: root, gnu_symbol_visibility: 'hidden')
