#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "tyke/graph/stored_tensor.hpp"
#include "tyke/io/external_data.hpp"
#include "tyke/io/load_options.hpp"
#include "tyke/io/type_reader.hpp"
#include "tyke/platform/input_file.hpp"

namespace tyke::detail {

/// Reads a model's tensors from wherever their elements are. Each can be freed on its own.
class WeightReader {
 public:
  /// `model_file` is null for a model in memory.
  WeightReader(const LoadOptions& options, ModelFolder folder, std::shared_ptr<InputFile> model_file)
      : options_(options), folder_(std::move(folder)), model_file_(std::move(model_file)) {}
  WeightReader(const WeightReader&) = delete;
  WeightReader& operator=(const WeightReader&) = delete;
  ~WeightReader() {
    if (external_) external_->close();
  }

  [[gnu::cold]] Result<StoredTensor> read(const wire::Message& message, bool is_initializer = false) {
    namespace field = wire::TensorProto;
    const std::string_view name = message.text(field::name);
    Result<Tensor> tensor = read_dense(message, is_initializer && options_.skims_weights);
    if (!tensor.ok()) return within(formatted("tensor '{}'", name), tensor.status());
    StoredTensor stored{*tensor, nullptr, std::string(name)};
    read_annotations(message, field::doc_string, field::metadata_props, stored.annotations);
    return stored;
  }

  [[gnu::cold]] Result<StoredTensor> read_sparse(const wire::Message& message) {
    namespace field = wire::SparseTensorProto;
    TYKE_ASSIGN(StoredTensor stored, read(message.child(field::values)));
    TYKE_ASSIGN(const StoredTensor indices, read(message.child(field::indices)));
    TYKE_ASSIGN(const TensorView layout, read_layout(static_cast<std::int64_t>(stored.tensor.type()),
                                                     message.numbers<std::int64_t>(field::dims)));
    stored.sparse =
        std::make_shared<StoredTensor::Sparse>(StoredTensor::Sparse{stored.tensor, indices.tensor});
    stored.tensor = Tensor(layout);
    return stored;
  }

 private:
  [[gnu::cold]] Result<Tensor> read_dense(const wire::Message& message, bool skims) {
    constexpr std::size_t smallest_weight = 1024;  // less lies in pages that have been touched anyway
    const bool external = has_external_data(message);
    const std::string_view raw = message.text(wire::TensorProto::raw_data);
    if (!external && (raw.size() < smallest_weight || message.has(wire::TensorProto::segment))) {
      TYKE_ASSIGN(Tensor tensor, read_tensor(message));
      TYKE_TRY(count_copy(tensor.byte_size()));
      return tensor;
    }
    TYKE_ASSIGN(const TensorView layout, read_layout(message));
    if (!external) return take(layout, raw, model_file_, skims);
    TYKE_ASSIGN(const std::string_view bytes, find_external(message, byte_size(layout.type, layout.size())));
    return take(layout, bytes, external_, skims);
  }

  /// Makes `external_` the tensor's file, and gives its part of that.
  Result<std::string_view> find_external(const wire::Message& message, std::uint64_t needed) {
    std::string location;
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    for (const std::string_view given : message.all(wire::TensorProto::external_data)) {
      const wire::Message entry(given);
      const std::string_view key = entry.text(wire::StringStringEntryProto::key);
      const std::string_view text = entry.text(wire::StringStringEntryProto::value);
      if (key == "location") location = text;
      if (key != "offset" && key != "length") continue;
      const char* const end = text.data() + text.size();
      const auto parsed = std::from_chars(text.data(), end, key == "offset" ? offset : length);
      if (parsed.ec != std::errc() || parsed.ptr != end)
        return invalid("its external data has the {} '{}'", key, text);
    }
    if (length == 0) length = needed;  // some writers give 0 for "not stated"
    if (!external_ || location != location_) TYKE_TRY(open_external(location));
    const std::string_view bytes = external_->bytes();
    if (offset > bytes.size() || length > bytes.size() - offset) {
      return fail_long(Code::invalid_model, "its {} bytes at offset {} lie outside '{}', which has {}",
                       length, offset, location, bytes.size());
    }
    return bytes.substr(static_cast<std::size_t>(offset), static_cast<std::size_t>(length));
  }

  /// Only one is open at a time, since a model may have a file for each tensor.
  Status open_external(const std::string& location) {
    TYKE_ASSIGN(const std::string path, folder_.locate(location));
    if (external_) external_->close();
    TYKE_ASSIGN(external_, InputFile::open(path, Code::invalid_model));
    location_ = location;
    if (paths_.insert(path).second) file_bytes_ += external_->bytes().size();
    return {};
  }

  [[gnu::cold]] Result<Tensor> take(TensorView layout, std::string_view bytes,
                                    const std::shared_ptr<InputFile>& file, bool skims) {
    constexpr std::size_t smallest_mapped = std::size_t{64} << 10;
    TYKE_TRY(expect_raw_size(layout, bytes.size()));
    if (file && file == external_) {
      // Tensors may share bytes, but a small model must not make many weights of one file.
      external_taken_ += bytes.size();
      if (external_taken_ > 4 * file_bytes_ + (std::size_t{256} << 20)) {
        return fail(Code::run_failed, "tensors that overlap in their external data pass the memory limit");
      }
    }
    const std::size_t alignment = std::clamp<std::size_t>(bits_of(layout.type) / 8, 1, 8);
    const bool aligned = reinterpret_cast<std::uintptr_t>(bytes.data()) % alignment == 0;
    if (file && options_.map_weights && (aligned || skims) && bytes.size() >= smallest_mapped &&
        layout.type != ElementType::boolean) {
      layout.data = const_cast<char*>(bytes.data());
      return Tensor(layout, std::shared_ptr<const void>(
                                layout.data, [file, bytes](const void*) { file->release(bytes); }));
    }
    TYKE_TRY(count_copy(bytes.size()));
    TYKE_ASSIGN(Tensor tensor, Tensor::allocate(layout.type, layout.shape));
    if (file) {
      TYKE_TRY(file->copy(bytes, tensor.data()));
    } else {
      bytes.copy(static_cast<char*>(tensor.data()), bytes.size());
    }
    normalize_bools(tensor);
    return tensor;
  }

  Status count_copy(std::size_t bytes) {
    copied_ += bytes;
    if (copied_ <= options_.max_bytes) return {};
    return fail(Code::run_failed, "the model's tensors pass the memory limit of {} bytes",
                options_.max_bytes);
  }

  const LoadOptions& options_;
  ModelFolder folder_;
  std::shared_ptr<InputFile> model_file_;
  std::shared_ptr<InputFile> external_;
  std::string location_;
  std::set<std::string> paths_;  // of the external files so far
  std::size_t file_bytes_ = 0;
  std::size_t external_taken_ = 0;
  std::size_t copied_ = 0;
};

}  // namespace tyke::detail
