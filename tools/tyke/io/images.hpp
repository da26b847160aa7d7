#pragma once

#include <string>

#include "../command.hpp"
#include "tyke/core/tensor.hpp"
#include "tyke/graph/node_arg.hpp"

namespace tyke::cli {

/// By its extension.
bool is_image_file(const std::string& path);

/// How an image file becomes a tensor.
class ImageFlags {
 public:
  void declare(Flags& flags);

  /// What the flags leave open follows from the input's declared shape. An input that is a list of bytes gets
  /// the file as it is.
  Result<Tensor> read(const std::string& path, const NodeArg& input) const;

 private:
  struct Form;
  Result<Form> form_for(const NodeArg& input) const;

  std::string size_;
  std::string layout_;
  std::string mean_ = "0";
  std::string deviation_ = "1";
  double pixel_max_ = 0;
  bool bgr_ = false;
  bool crop_ = false;
};

}  // namespace tyke::cli
