#pragma once

// Protobuf would copy each tensor's bytes into a string: slow, twice the memory, and at most 2 GB. So a
// model's large `raw_data` fields are cut out before it is parsed, and read from where they are.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tyke::detail {

class WeightSplitter {
 public:
  /// How deep a file's subgraphs may nest. Reading recurses, so this bounds the stack that it takes.
  static constexpr std::size_t max_subgraph_depth = 256;

  /// The same in messages. Each subgraph lies in an attribute of a node, and has types and tensors inside.
  static constexpr std::size_t max_depth = 3 * max_subgraph_depth + 32;

  /// A ModelProto in which each large `raw_data` has become a `segment` whose `begin` is the ticket for
  /// `take`. Absent if the bytes are not in protobuf's wire format.
  std::optional<std::string> split(std::string_view model) {
    skeleton_.clear();
    if (!copy(model, Message::model, 0)) return std::nullopt;
    return std::move(skeleton_);
  }

  /// The bytes that were cut out, once for each ticket.
  std::string_view take(std::int64_t ticket) {
    const auto index = static_cast<std::uint64_t>(ticket) - first_ticket;
    return index < weights_.size() ? std::exchange(weights_[static_cast<std::size_t>(index)], {})
                                   : std::string_view();
  }

  /// Whether `split` failed because subgraphs nest deeper than `max_subgraph_depth`.
  bool passed_depth_limit() const { return too_deep_; }

 private:
  enum class Message : std::uint8_t { other, model, graph, node, attribute, tensor, raw_data };

  static constexpr std::size_t smallest_weight = 1024;
  static constexpr std::size_t padded_varint_bytes = 5;
  static constexpr std::uint64_t first_ticket = std::uint64_t{1} << 34;  // past any real segment's begin

  static Message field_of(Message parent, std::uint64_t number) {
    using enum Message;
    if ((parent == model && number == 7) || (parent == attribute && number == 6)) return graph;
    if ((parent == graph || parent == attribute) && number == 5) return tensor;
    if (parent == graph && number == 1) return node;
    if (parent == node && number == 5) return attribute;
    return parent == tensor && number == 9 ? raw_data : other;
  }

  static bool read_varint(std::string_view& bytes, std::uint64_t& value) {
    value = 0;
    for (unsigned shift = 0; shift < 70 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(bytes.front());
      bytes.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return true;
    }
    return false;
  }

  /// A varint of fixed width can be written before its value is known.
  void put_padded_varint(std::size_t at, std::uint64_t value) {
    for (std::size_t i = 0; i < padded_varint_bytes; ++i, value >>= 7) {
      skeleton_[at + i] = static_cast<char>((value & 0x7F) | (i + 1 < padded_varint_bytes ? 0x80 : 0));
    }
  }

  bool copy(std::string_view bytes, Message message, std::size_t depth) {
    too_deep_ = message == Message::graph && depth / 3 > max_subgraph_depth;
    if (too_deep_) return false;
    while (!bytes.empty()) {
      const char* const start = bytes.data();
      std::uint64_t tag = 0;
      std::uint64_t number = 0;
      if (!read_varint(bytes, tag)) return false;
      const char* const after_tag = bytes.data();
      const std::uint64_t wire_type = tag % 8;
      const bool delimited = wire_type == 2;
      if (wire_type != 1 && wire_type != 5 && (wire_type > 2 || !read_varint(bytes, number))) return false;
      const std::uint64_t length = delimited ? number : wire_type == 1 ? 8 : wire_type == 5 ? 4 : 0;
      if (length > bytes.size() || tag < 8) return false;
      const std::string_view content(bytes.data(), static_cast<std::size_t>(length));
      bytes.remove_prefix(content.size());

      const Message field = delimited ? field_of(message, tag / 8) : Message::other;
      if (field == Message::other || (length < smallest_weight && field >= Message::tensor)) {
        skeleton_.append(start, static_cast<std::size_t>(bytes.data() - start));
      } else if (field == Message::raw_data) {
        skeleton_.append("\x1A\x06\x08").append(padded_varint_bytes, '\0');  // segment { begin: ticket }
        put_padded_varint(skeleton_.size() - padded_varint_bytes, first_ticket + weights_.size());
        weights_.push_back(content);
      } else {
        skeleton_.append(start, static_cast<std::size_t>(after_tag - start))
            .append(padded_varint_bytes, '\0');
        const std::size_t first = skeleton_.size();
        if (!copy(content, field, depth + 1)) return false;
        put_padded_varint(first - padded_varint_bytes, skeleton_.size() - first);
      }
    }
    return true;
  }

  std::string skeleton_;
  std::vector<std::string_view> weights_;
  bool too_deep_ = false;
};

}  // namespace tyke::detail
