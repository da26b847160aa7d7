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
#include "tyke/io/tensor_proto.hpp"
#include "tyke/io/weight_splitter.hpp"
#include "tyke/platform/input_file.hpp"

namespace tyke::detail {

/// Reads a model's tensors from wherever their elements are. Each can be freed on its own.
class WeightReader {
 public:
  /// `model_file` is null for a model in memory.
  WeightReader(const LoadOptions& options, ModelFolder folder, std::shared_ptr<InputFile> model_file,
               WeightSplitter& splitter)
      : options_(options),
        folder_(std::move(folder)),
        model_file_(std::move(model_file)),
        splitter_(splitter) {}
  WeightReader(const WeightReader&) = delete;
  WeightReader& operator=(const WeightReader&) = delete;
  ~WeightReader() {
    if (external_) external_->close();
  }

  [[gnu::cold]] Result<StoredTensor> read(const proto::TensorProto& message) {
    Result<Tensor> tensor = read_dense(message);
    if (!tensor.ok()) return within(formatted("tensor '{}'", message.name()), tensor.status());
    StoredTensor stored{*tensor, nullptr, message.name()};
    read_annotations(message, stored.annotations);
    return stored;
  }

  [[gnu::cold]] Result<StoredTensor> read(const proto::SparseTensorProto& message) {
    TYKE_ASSIGN(StoredTensor stored, read(message.values()));
    TYKE_ASSIGN(const StoredTensor indices, read(message.indices()));
    TYKE_ASSIGN(const TensorView layout, read_layout(message.values().data_type(), message.dims()));
    stored.sparse =
        std::make_shared<StoredTensor::Sparse>(StoredTensor::Sparse{stored.tensor, indices.tensor});
    stored.tensor = Tensor(layout);
    return stored;
  }

 private:
  [[gnu::cold]] Result<Tensor> read_dense(const proto::TensorProto& message) {
    const bool external = message.data_location() == proto::TensorProto::EXTERNAL;
    const std::string_view cut_out = splitter_.take(message.segment().begin());
    if (!external && cut_out.empty()) {
      TYKE_ASSIGN(Tensor tensor, read_tensor(message));
      TYKE_TRY(count_copy(tensor.byte_size()));
      return tensor;
    }
    TYKE_ASSIGN(const TensorView layout, read_layout(message.data_type(), message.dims()));
    if (!external) return take(layout, cut_out, model_file_);
    TYKE_ASSIGN(const std::string_view bytes, find_external(message, byte_size(layout.type, layout.size())));
    return take(layout, bytes, external_);
  }

  /// Makes `external_` the tensor's file, and gives its part of that.
  Result<std::string_view> find_external(const proto::TensorProto& message, std::size_t length) {
    std::string location;
    std::size_t offset = 0;
    for (const auto& entry : message.external_data()) {
      const std::string& text = entry.value();
      if (entry.key() == "location") location = text;
      if (entry.key() != "offset" && entry.key() != "length") continue;
      const char* const end = text.data() + text.size();
      const auto parsed = std::from_chars(text.data(), end, entry.key() == "offset" ? offset : length);
      if (parsed.ec != std::errc() || parsed.ptr != end)
        return invalid("its external data has the {} '{}'", entry.key(), text);
    }
    if (!external_ || location != location_) TYKE_TRY(open_external(location));
    const std::string_view bytes = external_->bytes();
    if (offset > bytes.size() || length > bytes.size() - offset) {
      return fail_long(Code::invalid_model, "its {} bytes at offset {} lie outside '{}', which has {}",
                       length, offset, location, bytes.size());
    }
    return bytes.substr(offset, length);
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
                                    const std::shared_ptr<InputFile>& file) {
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
    if (file && options_.map_weights && aligned && bytes.size() >= smallest_mapped &&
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
  WeightSplitter& splitter_;
  std::shared_ptr<InputFile> external_;
  std::string location_;
  std::set<std::string> paths_;  // of the external files so far
  std::size_t file_bytes_ = 0;
  std::size_t external_taken_ = 0;
  std::size_t copied_ = 0;
};

}  // namespace tyke::detail
