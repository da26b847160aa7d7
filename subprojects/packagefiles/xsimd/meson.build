project('xsimd', 'cpp', version: '13.2.0')

meson.override_dependency('xsimd', declare_dependency(include_directories: include_directories('include', is_system: true)))
