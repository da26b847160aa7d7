project('tyke', 'cpp', version: '0.1.0', license: 'MIT', meson_version: '>=1.3.0',
        default_options: ['cpp_std=c++20', 'buildtype=release', 'b_ndebug=if-release', 'warning_level=3'])

fs = import('fs')
cpp = meson.get_compiler('cpp')
top_level = not meson.is_subproject()

# tyke's kernels are tuned for -O2; -O3 only makes them larger and slower to compile.
optimization = top_level and get_option('optimization') == '3' ? ['optimization=2'] : []
if top_level
  add_project_arguments(cpp.get_supported_arguments('-Wconversion', '-Wshadow'), language: 'cpp')
  if get_option('buildtype') != 'plain' and not get_option('debug')
    add_project_arguments('-ffunction-sections', '-fdata-sections', language: 'cpp')
    add_project_link_arguments(cpp.get_supported_link_arguments('-Wl,--gc-sections'), language: 'cpp')
    if not meson.is_cross_build() and not ' '.join(get_option('cpp_args')).contains('-march=')
      add_project_arguments(cpp.get_supported_arguments('-march=native'), language: 'cpp')
    endif
  endif
endif

# The tiers.
tyke_include = include_directories('include')
xsimd = dependency('xsimd', version: '>=13', include_type: 'system')
minimal_dep = declare_dependency(include_directories: tyke_include, dependencies: xsimd)
onnx_proto = dependency('ONNX', method: 'cmake', modules: ['ONNX::onnx_proto'], include_type: 'system')
protobuf = dependency('protobuf', include_type: 'system')
loader_dep = declare_dependency(dependencies: [minimal_dep, onnx_proto, protobuf, dependency('threads')])
libonnx = dependency('ONNX', method: 'cmake', modules: ['ONNX::onnx'], include_type: 'system',
                     required: get_option('checker'))
checked_dep = loader_dep
if libonnx.found()
  checked_dep = declare_dependency(dependencies: [loader_dep, libonnx], compile_args: '-DTYKE_WITH_CHECKER=1')
endif

subdir('src')

if top_level
  foreach folder : ['tools', 'examples', 'tests', 'benchmarks']
    if fs.exists(folder / 'meson.build')
      subdir(folder)
    endif
  endforeach
  # Here, so that the program lies at the top of the build folder.
  tyke_program = executable('tyke', link_whole: tyke_commands, link_with: [kernels, command_line], install: true)
endif
