project('onnx', version: '1.22.0')

# tyke takes only the definitions of the messages from here.
folder = meson.current_source_dir() / 'onnx'
protos = files('onnx/onnx-ml.proto', 'onnx/onnx-data.proto')
