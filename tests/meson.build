# The tests' own code is unoptimised: it runs for far less time than it would take to optimise.
unoptimized = ['optimization=0']

# The Python tests' way into a session.
serve = executable('serve', 'serve.cpp', dependencies: [loader_dep, kernels_dep], override_options: unoptimized,
                   build_by_default: false)

doctest = dependency('doctest', include_type: 'system', required: false)
xtensor = dependency('xtensor', include_type: 'system', required: false)
if doctest.found() and xtensor.found()
  unit_files = run_command('find', 'unit', '-name', '*.cpp', check: true).stdout().split()
  unit_tests = executable('unit_tests', unit_files, dependencies: [checked_dep, kernels_dep, doctest, xtensor],
                          override_options: unoptimized, build_by_default: false)
  test('unit', unit_tests, timeout: 600)
endif
