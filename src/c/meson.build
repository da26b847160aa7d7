# A library with ONNX Runtime's C interface and its name. It installs apart, where nothing finds it by accident.

ort_headers = meson.global_source_root() / get_option('onnxruntime_headers')
listed = custom_target(input: ort_headers / 'onnxruntime_c_api.h', output: ['slots.inc', 'versions.inc', 'versions.map'],
                       command: [find_program('list_slots.py'), '@INPUT@', '@OUTDIR@'])
shared_library('onnxruntime', 'api.cpp', 'bindings.cpp', 'environment.cpp', 'memory.cpp', 'options.cpp', 'sessions.cpp',
               'strings.cpp', 'types.cpp', 'values.cpp', listed,
               cpp_args: '-isystem' + ort_headers, dependencies: drop_in_dep, gnu_symbol_visibility: 'hidden',
               link_args: '-Wl,--version-script=' + listed[2].full_path(), link_depends: listed[2],
               override_options: for_size + ['unity=on', 'unity_size=100'],
               soversion: 1, install: true, install_dir: 'lib/tyke')
