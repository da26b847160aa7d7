project('nlohmann_json', 'cpp', version: '3.12.0')

meson.override_dependency('nlohmann_json', declare_dependency(include_directories: include_directories('single_include', is_system: true)))
