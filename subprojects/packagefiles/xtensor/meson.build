project('xtensor', 'cpp', version: '0.27.1')

meson.override_dependency('xtensor', declare_dependency(include_directories: include_directories('include', is_system: true),
                                                        dependencies: dependency('xtl')))
