# `ninja -C build benchmarks/kernel_benchmarks` makes one program of every file in kernels/.
google_benchmark = dependency('benchmark', include_type: 'system', required: false)
if google_benchmark.found()
  executable('kernel_benchmarks', run_command('find', 'kernels', '-name', '*.cpp', check: true).stdout().split(),
             dependencies: [minimal_dep, google_benchmark, cpp.find_library('benchmark_main'), dependency('threads')],
             override_options: optimization, build_by_default: false)
endif

# The one measurement of growth.py that the command line cannot make. It reads glibc's heap counters.
executable('idle_buffers', 'idle_buffers.cpp', dependencies: [session_dep, kernels_dep],
           override_options: ['optimization=0'], build_by_default: false)
