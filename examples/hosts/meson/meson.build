project('host', 'cpp', default_options: ['cpp_std=c++20'])

tyke = dependency('tyke', default_options: ['ops=Add,Conv,Relu,MaxPool,Flatten,Gemm,Softmax', 'types=float'])

executable('direct', '../direct.cpp', dependencies: tyke)
executable('selected', '../selected.cpp', dependencies: dependency('tyke-kernels'))
executable('running', '../running.cpp', dependencies: dependency('tyke-kernels'))
