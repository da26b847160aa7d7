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
    if not meson.is_cross_build() and not get_option('dispatch') and not ' '.join(get_option('cpp_args')).contains('-march=')
      add_project_arguments(cpp.get_supported_arguments('-march=native'), language: 'cpp')
    endif
  endif
endif

# As a subproject tyke looks only for what the host's tier needs, and for no optional feature unasked.
tier = get_option('tier')
if tier == 'auto'
  tier = top_level ? 'checked' : 'minimal'
endif
checker = top_level ? get_option('checker') : tier == 'checked'

xsimd = dependency('xsimd', version: '>=13', include_type: 'system')
minimal_dep = declare_dependency(include_directories: include_directories('include'), dependencies: xsimd)

subdir('src')
tyke_dep = declare_dependency(dependencies: [minimal_dep, feature_deps], compile_args: [selection_args, feature_args])
meson.override_dependency('tyke', tyke_dep)
meson.override_dependency('tyke-kernels', kernels_dep)

if tier != 'minimal'
  # Loading and saving link nothing of their own. The messages are for hosts that use ONNX's classes.
  session_dep = declare_dependency(dependencies: [minimal_dep, host_machine.system() == 'emscripten' ? [] : dependency('threads')])
  subdir('src/messages')
  loader_dep = declare_dependency(dependencies: [messages_dep, session_dep])
  meson.override_dependency('tyke-loader', declare_dependency(dependencies: [tyke_dep, loader_dep]))

  checked_dep = loader_dep
  program_dep = session_dep
  libonnx = lite_messages or not has_messages ? dependency('', required: false) : dependency(
    'ONNX', version: onnx_versions, method: 'cmake', modules: ['ONNX::onnx'], include_type: 'system', required: checker)
  if libonnx.found() and tier == 'checked'
    checked_dep = declare_dependency(dependencies: [loader_dep, libonnx], compile_args: '-DTYKE_WITH_CHECKER=1')
    program_dep = checked_dep
    meson.override_dependency('tyke-checked', declare_dependency(dependencies: [tyke_dep, checked_dep]))
  endif
endif

if top_level
  subdir('packaging')
endif

if top_level and tier != 'minimal'
  subdir('examples')
  subdir('tests')
  subdir('tools')
  subdir('benchmarks')
  # Here, so that the program lies at the top of the build folder.
  executable('tyke', 'tools/tyke/main.cpp', dependencies: minimal_dep, link_whole: tyke_commands,
             link_with: [kernels, command_line], install: true)

  if get_option('python') or get_option('onnxruntime_headers') != ''
    subdir('src/drop_in')
  endif
  if get_option('python')
    subdir('src/python')
  endif
  if get_option('onnxruntime_headers') != ''
    subdir('src/c')
  endif
endif
