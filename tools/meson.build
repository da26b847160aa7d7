# Every file of tyke/ is part of the program. The commands compile as one unit, so that the headers they share are
# parsed and instantiated once, and so does the model compiler; their file-local names must therefore differ.
command_files = run_command('find', 'tyke', '-name', '*.cpp', '!', '-name', 'main.cpp', '!', '-name', 'program.cpp',
                            '!', '-path', 'tyke/compiler/*', check: true).stdout().split()
compiler_files = run_command('find', 'tyke/compiler', '-name', '*.cpp', check: true).stdout().split()
unity = ['unity=on', 'unity_size=100']
program_include = include_directories('tyke')

# The parser of arguments is apart and unoptimised: CLI11 is slow to compile, and its speed does not matter.
command_line = static_library('tyke_program', 'tyke/program.cpp',
                              override_options: [get_option('dispatch') ? 'optimization=s' : 'optimization=0'],
                              dependencies: [minimal_dep, dependency('CLI11', include_type: 'system')],
                              kwargs: private_library)

model_compiler = static_library('tyke_compiler', compiler_files, dependencies: [session_dep, kernels_dep],
                                override_options: for_size + unity, kwargs: private_library)

tyke_commands = static_library('tyke_commands', command_files, link_with: model_compiler,
                               dependencies: [program_dep, kernels_dep, dependency('nlohmann_json', include_type: 'system')],
                               override_options: for_size + unity, kwargs: private_library)
