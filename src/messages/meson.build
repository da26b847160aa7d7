# ONNX's protobuf messages: those of an installed ONNX, or else generated here for protobuf-lite, which is far smaller.

onnx_protos = get_option('onnx_protos')
if onnx_protos == ''
  onnx_proto = dependency('ONNX', method: 'cmake', modules: ['ONNX::onnx_proto'], include_type: 'system', required: false)
  if not onnx_proto.found()
    onnx_protos = subproject('onnx').get_variable('protos')
  endif
endif

lite_messages = onnx_protos != ''
if lite_messages
  # Not as system headers, so that they come before those of another ONNX or protobuf that is installed.
  protobuf_lite = dependency('protobuf-lite')
  subdir('onnx')
  lite_include = include_directories('.')
  lite_library = static_library('onnx_lite', lite_sources, include_directories: lite_include, dependencies: protobuf_lite,
                                override_options: standard + ['optimization=s', 'warning_level=0', 'werror=false'],
                                cpp_args: '-w', build_by_default: false)
  messages_dep = declare_dependency(sources: [lite_sources[0], lite_sources[1]], link_with: lite_library,
                                    include_directories: lite_include, dependencies: protobuf_lite)
else
  messages_dep = declare_dependency(dependencies: [onnx_proto, dependency('protobuf', include_type: 'system')])
endif
