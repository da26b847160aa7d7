# What the Python and C layers share.
drop_in_library = static_library('tyke_drop_in', 'settings.cpp', 'named_session.cpp',
                                 dependencies: [session_dep, kernels_dep],
                                 override_options: for_size, kwargs: private_library)
drop_in_dep = declare_dependency(link_with: drop_in_library, dependencies: [session_dep, kernels_dep],
                                 include_directories: include_directories('..'))
