package_files = ['__init__.py', '__main__.py', '_arrays.py', '_core.pyi', 'backend.py', 'binding.py', 'compat.py',
                 'errors.py', 'ops.py', 'options.py', 'py.typed', 'session.py']
python.install_sources(package_files, subdir: 'tyke', install_tag: 'python-runtime')

# The extension holds the `tyke` command too, so that the wheel has the kernels only once.
python_package = [python.extension_module(
  '_core', binding_files, dependencies: [python_dep, drop_in_dep], link_with: [nanobind, command_line],
  link_whole: tyke_commands, include_directories: program_include, limited_api: stable_abi ? '3.12' : '',
  link_args: cpp.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  override_options: for_size + ['unity=on'], subdir: 'tyke', install: true, install_tag: 'python-runtime')]
foreach name : package_files
  python_package += fs.copyfile(name)
endforeach
alias_target('python', python_package)
