# ONNX's protobuf messages: those of an installed ONNX, or else generated here for protobuf-lite, which is far smaller.

onnx_versions = '>=1.16'
needs_messages = tier == 'checked' and not top_level
messages_dep = declare_dependency()
lite_messages = false
has_messages = false
if not get_option('messages')
  subdir_done()
endif

onnx_protos = get_option('onnx_protos')
onnx_proto = dependency('', required: false)
if onnx_protos == ''
  onnx_proto = dependency('ONNX', version: onnx_versions, method: 'cmake', modules: ['ONNX::onnx_proto'],
                          include_type: 'system', required: false)
else
  onnx_protos = meson.global_source_root() / onnx_protos
  proto_files = files(onnx_protos / 'onnx-ml.proto', onnx_protos / 'onnx-data.proto')
endif

lite_messages = not onnx_proto.found()
if lite_messages
  # Not as system headers, so that they come before those of another ONNX or protobuf that is installed.
  protobuf_lite = dependency('protobuf-lite', version: '>=3.21', required: needs_messages or onnx_protos != '')
  protoc = find_program('protoc', native: true, required: needs_messages or onnx_protos != '')
  if onnx_protos == '' and protobuf_lite.found() and protoc.found()
    onnx = subproject('onnx', required: needs_messages)
    if onnx.found()
      onnx_protos = onnx.get_variable('folder')
      proto_files = onnx.get_variable('protos')
    endif
  endif
  if onnx_protos == ''
    message('tyke/io/value_info.hpp is left out: it needs protobuf 3.21 or newer, and ONNX', onnx_versions)
    subdir_done()
  endif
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
has_messages = true
