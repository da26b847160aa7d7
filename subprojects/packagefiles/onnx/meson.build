project('onnx', version: '1.22.0')

# tyke takes only the definitions of the messages from here.
protos = meson.current_source_dir() / 'onnx'
