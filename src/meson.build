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

# Hidden, so that two shared objects in one process never see each other's selection.
private_library = {'pic': true, 'gnu_symbol_visibility': 'hidden', 'build_by_default': false}

# A build that dispatches compiles the first lines again for each target. A line of targets.txt has the target's name,
# the number of those lines, and its flags.
lines = fs.read('families.txt').strip().split('\n')
targets = [['', lines.length(), []]]
if get_option('dispatch')
  assert(host_machine.cpu_family() == 'x86_64' and host_machine.system() == 'linux', 'tyke dispatches only on x86-64 Linux')
  foreach line : fs.read('targets.txt').strip().split('\n')
    words = line.split()
    flags = cpp.get_supported_arguments('-fno-gnu-unique')
    foreach index : range(2, words.length())
      flags += words[index]
    endforeach
    targets += [[words[0], words[1].to_int(), flags]]
  endforeach
endif

isolated_targets = []
foreach target : targets
  prefix = target[0] == '' ? 'tyke_' : 'tyke_' + target[0] + '_'
  libraries = []
  functions = []
  foreach index : range(target[1])
    shard_args = []
    foreach family : lines[index].split()
      shard_args += '-DTYKE_SHARD_' + family
      functions += family + '_shard'
    endforeach
    libraries += static_library(prefix + lines[index].split()[0], 'shard.cpp',
                                cpp_args: [shard_args, selection_args, feature_args, target[2]],
                                dependencies: [minimal_dep, feature_deps],
                                override_options: optimization + standard, kwargs: private_library)
  endforeach
  if target[0] == ''
    shards = libraries
    continue
  endif
  entry = 'tyke_kernels_' + target[0]
  libraries += static_library(entry, 'target.cpp', dependencies: minimal_dep,
                              cpp_args: [target[2], '-DTYKE_DETAIL_TARGET_ENTRY=' + entry,
                                         '-DTYKE_DETAIL_TARGET_SHARDS=' + ','.join(functions)],
                              override_options: optimization + standard, kwargs: private_library)
  isolated_targets += custom_target(input: libraries, output: target[0] + '.o',
                                    command: [find_program('isolate.sh'), '@OUTPUT@', entry, find_program('ld.bfd', 'ld'),
                                              find_program('objcopy'), '@INPUT@'])
endforeach

precompiled = ['-DTYKE_PRECOMPILED', '-DTYKE_DETAIL_PRECOMPILED_LOADING']
for_size = get_option('optimization') in ['2', '3'] ? ['optimization=s'] : []
loading = static_library('tyke_loading', 'loading.cpp', cpp_args: precompiled, dependencies: minimal_dep,
                         override_options: for_size + standard, kwargs: private_library)
kernels = static_library('tyke_kernels', 'builtin.cpp', isolated_targets,
                         cpp_args: [selection_args, precompiled, get_option('dispatch') ? '-DTYKE_DETAIL_DISPATCH' : []],
                         dependencies: minimal_dep, link_with: [shards, loading],
                         override_options: optimization + standard, kwargs: private_library)
kernels_dep = declare_dependency(link_with: kernels, compile_args: precompiled, dependencies: minimal_dep)
