executable('run_model', 'run_model.cpp', dependencies: [session_dep, kernels_dep], override_options: optimization,
           build_by_default: false)

subdir('demo')
subdir('text')

# Each has its own few kernels. They are unoptimised only to keep the tests' build short.
openblas = dependency('openblas', include_type: 'system', required: false)
foreach name, needs : {'custom_operator': [], 'own_executor': [], 'blas_provider': [openblas]}
  if needs.length() == 0 or needs[0].found()
    test(name, executable(name, name + '.cpp', dependencies: [minimal_dep, dependency('threads'), needs],
                          override_options: ['optimization=0'], build_by_default: false))
  endif
endforeach
