# The library that decodes instructions: for the commands, the sampler and the preloaded library.
decoder = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', static: get_option('portable'))
zydis_version = []
foreach part : ['MAJOR', 'MINOR']
  zydis_version += cc.compute_int('ZYDIS_VERSION_@0@(ZYDIS_VERSION)'.format(part),
                                  prefix: '#include <Zydis/Zydis.h>')
endforeach
if zydis_version[0] != 4
  error('glheap needs Zydis 4, and this is @0@.@1@.'.format(zydis_version[0], zydis_version[1]))
endif

zydis = declare_dependency(
  dependencies: decoder, compile_args: ['-include', meson.current_source_dir() / 'weak_decoder.h'])

if get_option('portable')
  # The archive has the decoder as one object, which
  # the sampler's weak references would not pull in.
  preload_decoder_args = ['-Wl,-u,ZydisGetVersion', '-Wl,--exclude-libs,libZydis.a']
else
  # The loader passes over an auxiliary library that is missing, where a needed one stops it.
  preload_decoder_args = ['-Wl,--auxiliary=libZydis.so.4.@0@'.format(zydis_version[1])]
endif
