# The package `tyke`. The build folder gets a whole copy, so that src/python there can go on PYTHONPATH.

python = import('python').find_installation(pure: false)
folder_of = 'import importlib, sys; print(importlib.import_module(sys.argv[1]).__path__[0])'
nanobind_folder = run_command(python, '-c', folder_of, 'nanobind', check: true).stdout().strip()
numpy_include = run_command(python, '-c', 'import numpy; print(numpy.get_include())', check: true).stdout().strip()

# nanobind can keep to the stable ABI since Python 3.12.
stable_abi = python.language_version().version_compare('>=3.12') and get_option('python.allow_limited_api')
python_dep = declare_dependency(
  dependencies: python.dependency(include_type: 'system'),
  compile_args: ['-isystem' + nanobind_folder / 'include', '-isystem' + numpy_include, '-DNB_COMPACT_ASSERTIONS'])
nanobind = static_library('nanobind', nanobind_folder / 'src/nb_combined.cpp', dependencies: python_dep,
                          cpp_args: ['-w', '-fno-strict-aliasing', '-DNB_BUILD',
                                     '-isystem' + nanobind_folder / 'ext/robin_map/include',
                                     stable_abi ? '-DPy_LIMITED_API=0x030C0000' : []],
                          override_options: for_size, kwargs: private_library)
binding_files = files('arrays.cpp', 'module.cpp', 'operators.cpp', 'session.cpp')

subdir('tyke')
