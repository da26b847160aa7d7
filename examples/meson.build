executable('run_model', 'run_model.cpp', dependencies: [loader_dep, kernels_dep], override_options: optimization,
           build_by_default: false)

subdir('demo')
subdir('text')
