# The messages import each other as onnx/NAME.proto, so they are generated in a folder of that name.
onnx_protos = meson.global_source_root() / onnx_protos
lite_sources = custom_target(
  input: [onnx_protos / 'onnx-ml.proto', onnx_protos / 'onnx-data.proto'],
  output: ['onnx-ml.pb.h', 'onnx-data.pb.h', 'onnx-ml.pb.cc', 'onnx-data.pb.cc'],
  command: [find_program('protoc', native: true), '--proto_path=onnx=' + onnx_protos,
            '--cpp_out=lite:' + fs.parent(meson.current_build_dir()), 'onnx/onnx-ml.proto', 'onnx/onnx-data.proto'])
