# What `meson install` adds for hosts: the headers, the shards' sources, and files for pkg-config and CMake.
# The installed tyke has no selection; each host makes its own.

share = get_option('datadir')
install_subdir('../include/tyke', install_dir: get_option('includedir'))
install_data('../src/shard.cpp', '../src/shard.hpp', '../src/builtin.cpp', '../src/loading.cpp', '../src/target.cpp',
             '../src/families.txt', '../src/targets.txt', '../src/isolate.sh',
             install_dir: share / 'tyke')

paths = {'version': meson.project_version(),
         'include': fs.relative_to(get_option('prefix') / get_option('includedir'), get_option('prefix') / share)}
foreach name : ['tyke.pc', 'tyke-loader.pc']
  configure_file(input: name + '.in', output: name, configuration: paths, install_dir: share / 'pkgconfig')
endforeach
foreach name : ['tykeConfig.cmake', 'tykeConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: paths, format: 'cmake@', install_dir: share / 'cmake/tyke')
endforeach
install_data('tyke_targets.cmake', install_dir: share / 'cmake/tyke')
