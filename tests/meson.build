# The Python tests' way into a session. Unoptimised, as its time is spent in the kernels.
executable('serve', 'serve.cpp', dependencies: [loader_dep, kernels_dep], override_options: ['optimization=0'],
           build_by_default: false)
