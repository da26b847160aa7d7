foreach name : ['embed', 'generate']
  executable(name, name + '.cpp', dependencies: [session_dep, kernels_dep], override_options: optimization,
             build_by_default: false)
endforeach
