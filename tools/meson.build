# Every file of tyke/ is part of the program. They compile as three units, so that the headers they share are parsed
# and instantiated few times; file-local names must therefore differ.
apart = ['compiler', 'conversion']
not_apart = []
parts = []
unity = ['unity=on', 'unity_size=100']
program_include = include_directories('tyke')
foreach folder : apart
  not_apart += ['!', '-path', 'tyke' / folder / '*']
  parts += static_library('tyke_' + folder, run_command('find', 'tyke' / folder, '-name', '*.cpp', check: true).stdout().split(),
                          dependencies: [session_dep, kernels_dep], override_options: for_size + unity, kwargs: private_library)
endforeach
command_files = run_command('find', 'tyke', '-name', '*.cpp', '!', '-name', 'main.cpp', '!', '-name', 'program.cpp',
                            '!', '-name', 'progress.cpp', not_apart, check: true).stdout().split()

# These are unoptimised: their libraries are slow to compile, and their speed does not matter.
command_line = static_library('tyke_program', 'tyke/program.cpp', 'tyke/progress.cpp',
                              override_options: [get_option('dispatch') ? 'optimization=s' : 'optimization=0'],
                              dependencies: [minimal_dep, dependency('CLI11', include_type: 'system'),
                                             dependency('indicators', include_type: 'system')],
                              kwargs: private_library)

zlib = dependency('zlib', method: 'pkg-config', include_type: 'system', static: get_option('dispatch'), required: false)
tyke_commands = static_library('tyke_commands', command_files, link_with: parts + command_line,
                               cpp_args: zlib.found() ? '-DTYKE_WITH_ZLIB=1' : [],
                               dependencies: [program_dep, kernels_dep, zlib, dependency('nlohmann_json', include_type: 'system')],
                               override_options: for_size + unity, kwargs: private_library)
