# The demo has its own registry, so the selection options do not affect it.
digits = custom_target(input: ['embed.py', 'digits.onnx'], output: 'digits.inc', capture: true,
                       command: [import('python').find_installation(), '@INPUT@'])

# Only the kernels are optimised, which halves the wait for a first result.
demo_kernels = static_library('demo_kernels', 'kernels.cpp', dependencies: minimal_dep,
                              override_options: ['optimization=1'], build_by_default: false)
demo = executable('demo', 'demo.cpp', digits, dependencies: session_dep, link_with: demo_kernels,
                  override_options: ['optimization=0'], build_by_default: false)
test('demo', demo)
