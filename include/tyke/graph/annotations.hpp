#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tyke {

/// What a part of a model carries that has no effect on results. It is kept so that saving loses nothing.
struct Annotations {
  struct Property {
    std::string key;
    std::string value;
  };

  std::string doc_string;
  std::vector<Property> metadata;
  std::string other_fields;  ///< The fields of the ONNX message that tyke does not model, serialised.

  /// The value of a metadata key, or null.
  const std::string* find(std::string_view key) const {
    for (const Property& property : metadata) {
      if (property.key == key) return &property.value;
    }
    return nullptr;
  }
};

}  // namespace tyke
