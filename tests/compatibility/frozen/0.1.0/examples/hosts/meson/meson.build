project('host', 'cpp', default_options: ['cpp_std=c++20'])

tyke = dependency('tyke', default_options: ['ops=Add,Relu', 'types=float'])

executable('direct', '../direct.cpp', dependencies: tyke)
executable('selected', '../selected.cpp', dependencies: dependency('tyke-kernels'))
