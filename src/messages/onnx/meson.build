# The messages import each other as onnx/NAME.proto, so they are generated in a folder of that name.
lite_sources = custom_target(
  input: proto_files,
  output: ['onnx-ml.pb.h', 'onnx-data.pb.h', 'onnx-ml.pb.cc', 'onnx-data.pb.cc'],
  command: [protoc, '--proto_path=onnx=' + onnx_protos,
            '--cpp_out=lite:' + fs.parent(meson.current_build_dir()), 'onnx/onnx-ml.proto', 'onnx/onnx-data.proto'])
