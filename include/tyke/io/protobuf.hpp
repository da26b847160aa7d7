#pragma once

// The one place that includes ONNX's generated messages, which saving and ONNX's checker need. tyke uses only
// what protobuf-lite offers.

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
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/core/out_of_memory.hpp"
#include "tyke/graph/annotations.hpp"

namespace tyke::detail {

namespace proto = ::ONNX_NAMESPACE;

template <class Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

inline bool parse(google::protobuf::MessageLite& message, std::string_view bytes) {
  return bytes.size() <= INT_MAX && message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

/// For messages that may nest deeper than protobuf's default limit of 100.
inline bool parse(google::protobuf::MessageLite& message, std::string_view bytes, std::size_t max_depth) {
  if (bytes.size() > INT_MAX) return false;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  stream.SetRecursionLimit(static_cast<int>(max_depth));
  return message.ParseFromCodedStream(&stream) && stream.ConsumedEntireMessage();
}

inline Result<std::string> serialize(const google::protobuf::MessageLite& message) {
  if (message.ByteSizeLong() > INT_MAX)
    return fail(Code::run_failed, "the data passes protobuf's limit of 2 GB");
  return message.SerializeAsString();
}

inline void add_entry(Repeated<proto::StringStringEntryProto>& entries, const std::string& key,
                      const std::string& value) {
  proto::StringStringEntryProto& entry = *entries.Add();
  entry.set_key(key);
  entry.set_value(value);
}

template <class Message>
void write_annotations(const Annotations& annotations, Message& to) {
  if (!annotations.other_fields.empty()) static_cast<void>(to.MergeFromString(annotations.other_fields));
  if (!annotations.doc_string.empty()) to.set_doc_string(annotations.doc_string);
  for (const auto& [key, value] : annotations.metadata) add_entry(*to.mutable_metadata_props(), key, value);
}

}  // namespace tyke::detail
