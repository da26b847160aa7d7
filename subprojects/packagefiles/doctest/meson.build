project('doctest', 'cpp', version: '2.5.2')

meson.override_dependency('doctest', declare_dependency(include_directories: include_directories('.', is_system: true)))
