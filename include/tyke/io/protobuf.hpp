#pragma once

// The one place that includes ONNX's generated messages, which `value_info.hpp` and ONNX's checker need. tyke
// uses only what protobuf-lite offers.

#if defined(__x86_64__) || defined(__i386__)
#include <immintrin.h>  // abseil uses BMI2 intrinsics without including them
#endif

#ifndef ONNX_ML
#define ONNX_ML 1
#endif
#ifndef ONNX_NAMESPACE
#define ONNX_NAMESPACE onnx
#endif

// clang-format off
#include <onnx/onnx_pb.h>
#include <onnx/onnx-data.pb.h>
// clang-format on

#include <google/protobuf/io/coded_stream.h>

#include <climits>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tyke::detail {

namespace proto = ::ONNX_NAMESPACE;

template <class Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

/// For messages that may nest deeper than protobuf's default limit of 100.
inline bool parse(google::protobuf::MessageLite& message, std::string_view bytes, std::size_t max_depth) {
  if (bytes.size() > INT_MAX) return false;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  stream.SetRecursionLimit(static_cast<int>(max_depth));
  return message.ParseFromCodedStream(&stream) && stream.ConsumedEntireMessage();
}

}  // namespace tyke::detail
