#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/ops/text/pieces.hpp"
#include "tyke/ops/text/unicode.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Cuts each string at a delimiter, or at runs of white space, and counts the pieces.
struct StringSplit {
  static constexpr OpId id{"StringSplit"};

  std::string_view delimiter{};
  std::int64_t maxsplit = -1;  ///< No limit if negative.

  void attributes(AttributeReader& read) {
    read("delimiter", delimiter);
    read("maxsplit", maxsplit);
  }

  Status run(Context& context, In<string> x, Out<string> /*pieces*/, Out<int64> counts) const {
    TYKE_TRY(context.allocate_output(1, x.shape()));
    const auto cut = [this](std::string_view text, detail::PieceSink sink) {
      delimiter.empty() ? cut_at_white_space(text, sink) : cut_at_delimiter(text, sink);
    };
    return detail::store_pieces(context, cut, {}, counts ? counts.data() : nullptr);
  }

 private:
  void cut_at_delimiter(std::string_view text, detail::PieceSink sink) const {
    for (std::int64_t splits = 0; splits != maxsplit; ++splits) {
      const std::size_t found = text.find(delimiter);
      if (found == std::string_view::npos) break;
      sink({text.data(), found});
      text.remove_prefix(found + delimiter.size());
    }
    sink(text);
  }

  void cut_at_white_space(std::string_view text, detail::PieceSink sink) const {
    std::int64_t splits = 0;
    std::size_t begin = 0;  // [begin, end) is the open piece, up to its last character that is no space
    std::size_t end = 0;
    for (std::size_t at = 0; at < text.size();) {
      const auto [code, length] = detail::character_at(text, at);
      if (!detail::is_white_space(code)) {
        if (begin == end) begin = at;
        end = at + length;
      } else if (begin != end && splits != maxsplit) {
        sink({text.data() + begin, end - begin});
        begin = end;
        ++splits;
      }
      at += length;
    }
    if (begin != end) sink({text.data() + begin, end - begin});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
