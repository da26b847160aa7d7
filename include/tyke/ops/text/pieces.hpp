#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/core/room.hpp"

namespace tyke::detail::inline TYKE_ISA {

using PieceSink = FunctionRef<void(std::string_view piece)>;

/// Cuts each string of input 0 into pieces, which become output 0 along a new last axis, filled up with
/// `padding`. `counts`, unless it is null, gets the number for each string. Once the run has stopped, `cut`
/// may leave pieces out.
[[gnu::noinline]] inline Status store_pieces(Context& context,
                                             FunctionRef<void(std::string_view, PieceSink)> cut,
                                             std::string_view padding, std::int64_t* counts) {
  const In<string> x = context.input<string>(0);
  const Out<string> y = context.output<string>(0);
  std::size_t most = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (context.stopped()) return {};
    std::size_t count = 0;
    cut(x[i], [&count](std::string_view /*piece*/) { ++count; });
    most = std::max(most, count);
    if (counts != nullptr) counts[i] = static_cast<std::int64_t>(count);
  }
  if (context.stopped()) return {};
  Shape shape = x.shape();
  shape.push_back(static_cast<std::int64_t>(most));
  TYKE_TRY(context.allocate_output(0, shape));
  TYKE_TRY(check_room(context, y.size(), padding.size()));
  for (std::size_t i = 0; y && i < x.size() && !context.stopped(); ++i) {
    std::size_t position = i * most;
    cut(x[i], [&](std::string_view piece) { y[position++] = piece; });
    while (position < (i + 1) * most) y[position++] = padding;
  }
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
