# The tests' own code is unoptimised: it runs for far less time than it would take to optimise.
unoptimized = ['optimization=0']

# The Python tests' way into a session.
serve = executable('serve', 'serve.cpp', dependencies: [session_dep, kernels_dep], override_options: unoptimized,
                   build_by_default: false)
if not has_messages
  subdir_done()
endif

doctest = dependency('doctest', include_type: 'system', required: false)
xtensor = dependency('xtensor', include_type: 'system', required: false)
if doctest.found() and xtensor.found()
  # They compile as one unit, which parses the library once; their file-local names must therefore differ.
  unit_files = run_command('find', 'unit', '-name', '*_test.cpp', check: true).stdout().split()
  unit_main = static_library('unit_main', 'unit/main.cpp', dependencies: doctest, override_options: unoptimized,
                             build_by_default: false)
  unit_tests = executable('unit_tests', unit_files, dependencies: [checked_dep, kernels_dep, doctest, xtensor],
                          cpp_args: '-DDOCTEST_COUNTER=__COUNTER__',
                          override_options: unoptimized + ['unity=on', 'unity_size=100'],
                          link_with: unit_main, build_by_default: false)
  test('unit', unit_tests, timeout: 600)
endif

# libFuzzer comes with clang. `tools/dev release-check fuzz` builds and runs these.
if cpp.get_id() == 'clang'
  fuzzers = {
    'model': [[], [loader_dep, kernels_dep]],
    'reader': [[], loader_dep],
    'npy': [[], minimal_dep],
    'config': [files('../tools/tyke/selection/ort_config.cpp', '../tools/tyke/selection/ort_fusions.cpp'), [minimal_dep, dependency('nlohmann_json', include_type: 'system')]],
  }
  foreach name, parts : fuzzers
    executable('fuzz_' + name, 'fuzz' / name + '.cpp', parts[0], dependencies: parts[1], link_args: '-fsanitize=fuzzer',
               build_by_default: false)
  endforeach
endif
