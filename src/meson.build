# The selected kernels, compiled once. Each line of families.txt is one shard. Families that share drivers share a
# line, and the lines are few, since each unit spends seconds on the common headers.

selection_args = []
if get_option('config') == ''
  selection_args += '-DTYKE_PROFILE=' + get_option('profile')
else
  selection_args += '-DTYKE_CONFIG="@0@"'.format(meson.global_source_root() / get_option('config'))
endif
foreach name : ['ops', 'types']
  if get_option(name).length() > 0
    selection_args += '-DTYKE_@0@=@1@'.format(name.to_upper(), ','.join(get_option(name)))
  endif
endforeach

feature_args = []
feature_deps = []
re2 = dependency('re2', include_type: 'system', required: get_option('regex').disable_auto_if(not top_level))
if re2.found()
  feature_args += '-DTYKE_WITH_RE2=1'
  feature_deps += re2
endif
codec_names = ['libpng', 'libjpeg', 'libtiff-4', 'libwebp', 'libopenjp2']
codecs = []
foreach name : codec_names
  codec = dependency(name, include_type: 'system', required: get_option('codecs').disable_auto_if(not top_level))
  codecs += codec.found() ? [codec] : []
endforeach
if codecs.length() == codec_names.length()
  feature_args += '-DTYKE_WITH_CODECS=1'
  feature_deps += codecs
endif

# A subproject's default options yield to its host's, which may be an older standard.
standard = ['cpp_std=c++20']
shards = []
foreach line : fs.read('families.txt').strip().split('\n')
  shard_args = []
  foreach family : line.split()
    shard_args += '-DTYKE_SHARD_' + family
  endforeach
  shards += static_library('tyke_' + line.split()[0], 'shard.cpp',
                           cpp_args: [shard_args, selection_args, feature_args],
                           dependencies: [minimal_dep, feature_deps],
                           override_options: optimization + standard, build_by_default: false)
endforeach

precompiled = ['-DTYKE_PRECOMPILED', '-DTYKE_DETAIL_PRECOMPILED_LOADING']
for_size = get_option('optimization') in ['2', '3'] ? ['optimization=s'] : []
loading = static_library('tyke_loading', 'loading.cpp', cpp_args: precompiled, dependencies: minimal_dep,
                         override_options: for_size + standard, build_by_default: false)
kernels = static_library('tyke_kernels', 'builtin.cpp', cpp_args: [selection_args, precompiled],
                         dependencies: minimal_dep, link_with: [shards, loading],
                         override_options: optimization + standard, build_by_default: false)
kernels_dep = declare_dependency(link_with: kernels, compile_args: precompiled, dependencies: minimal_dep)
