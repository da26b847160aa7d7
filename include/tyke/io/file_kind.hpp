#pragma once

#include <algorithm>
#include <string_view>

namespace tyke::detail {

/// What a file that is not of the expected format seems to be, as the end of a message.
inline const char* what_it_looks_like(std::string_view bytes) {
  if (bytes.empty()) return "it is empty";
  std::string_view text = bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0, 256);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.starts_with("version https://git-lfs")) {
    return "it looks like a Git LFS pointer; fetch the real file with `git lfs pull`";
  }
  if (text.starts_with('<')) return "it looks like an HTML page; a download may have failed";
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06")) {
    return "it looks like a zip archive, such as a PyTorch checkpoint or an .npz file";
  }
  if (bytes.starts_with("\x1F\x8B")) return "it looks like a gzip archive";
  if (bytes.starts_with("\x93NUMPY")) return "it looks like a NumPy .npy file";
  if (bytes.starts_with("\x89HDF")) return "it looks like an HDF5 file, such as a Keras model";
  if (bytes.starts_with("GGUF")) return "it looks like a GGUF model";
  const std::string_view identifier = bytes.substr(std::min<std::size_t>(4, bytes.size()));
  if (identifier.starts_with("ORTM")) return "it looks like a model in ONNX Runtime's .ort format";
  if (identifier.starts_with("TFL3")) return "it looks like a TensorFlow Lite model";
  if (identifier.starts_with(std::string_view("\0\0\0\0{", 5))) return "it looks like a safetensors file";
  if (text.starts_with('{')) return "it looks like JSON";
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' || c == '\n' || c == '\r' || c == '\t'; })) {
    return "it looks like text";
  }
  return "it is truncated or damaged";
}

}  // namespace tyke::detail
