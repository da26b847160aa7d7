#pragma once

// Reads an Einsum equation against the shapes of its operands.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/core/planner.hpp"

namespace tyke::detail {

/// Labels number the axes of the ellipsis, aligned at its end, and then the letters in alphabetical order.
inline constexpr std::size_t einsum_letters = 26;
inline constexpr std::size_t einsum_labels = max_rank + 2 * einsum_letters;

/// The label of each axis.
using EinsumAxes = SmallVector<std::uint8_t, max_rank>;

/// One term of an equation.
struct EinsumTerm {
  EinsumAxes letters;
  std::size_t ellipsis = max_rank + 1;  ///< How many letters come before it, if there is one.

  bool has_ellipsis() const { return ellipsis <= max_rank; }

  /// Takes the term at the start of `text`, and the comma after it.
  [[gnu::noinline]] static Result<EinsumTerm> take(std::string_view& text) {
    EinsumTerm term;
    while (!text.empty()) {
      const char symbol = text.front();
      const bool dots = text.starts_with("...") && !term.has_ellipsis();
      text.remove_prefix(dots ? 3 : 1);
      if (symbol == ',') break;
      if (dots) {
        term.ellipsis = term.letters.size();
      } else if (symbol >= 'A' && symbol <= 'Z') {
        term.letters.push_back(static_cast<std::uint8_t>(max_rank + static_cast<std::size_t>(symbol - 'A')));
      } else if (symbol >= 'a' && symbol <= 'z') {
        term.letters.push_back(
            static_cast<std::uint8_t>(max_rank + einsum_letters + static_cast<std::size_t>(symbol - 'a')));
      } else if (symbol != ' ') {
        return invalid("a term of the equation may hold only letters, spaces and one ellipsis");
      }
    }
    if (term.letters.overflowed())
      return invalid("a term of the equation has more than {} letters", max_rank);
    return term;
  }

  /// Its axes, where the ellipsis stands for `hidden` of them.
  [[gnu::noinline]] EinsumAxes axes(std::size_t hidden) const {
    EinsumAxes all;
    for (std::size_t i = 0; i <= letters.size(); ++i) {
      for (std::size_t left = hidden; i == ellipsis && left != 0; --left)
        all.push_back(static_cast<std::uint8_t>(max_rank - left));
      if (i < letters.size()) all.push_back(letters[i]);
    }
    return all;
  }
};

/// Takes the next term of `text` as the labels of a tensor of this shape.
inline Result<EinsumAxes> take_einsum_axes(std::string_view& text, const Shape& shape) {
  TYKE_ASSIGN(const EinsumTerm term, EinsumTerm::take(text));
  const std::size_t named = term.letters.size();
  if (term.has_ellipsis() ? named > shape.rank() : named != shape.rank()) {
    return invalid("a term of {} letters does not fit shape {}", named, shape);
  }
  return term.axes(shape.rank() - named);
}

/// What an equation means for the shapes of one call.
struct EinsumPlan {
  std::string_view inputs;                         ///< The terms left of the arrow.
  std::array<std::size_t, einsum_labels> extents;  ///< 1 for an unused label.
  EinsumAxes output;

  [[gnu::noinline]] Status resolve(std::string_view equation, const Planner& planner) {
    const std::size_t arrow = equation.find("->");
    inputs = equation.substr(0, arrow);
    const auto terms = static_cast<std::size_t>(std::ranges::count(inputs, ',')) + 1;
    if (terms != planner.input_count())
      return invalid("the equation has {} terms for {} inputs", terms, planner.input_count());

    std::array<std::size_t, einsum_labels> uses{};
    extents.fill(1);
    std::string_view rest = inputs;
    for (std::size_t input = 0; input < terms; ++input) {
      if (!planner.has_input(input)) return invalid("input {} is omitted", input);
      TYKE_TRY(measure(rest, planner.shape(input), uses));
    }
    const auto hidden = static_cast<std::size_t>(
        std::count_if(uses.begin(), uses.begin() + max_rank, [](std::size_t count) { return count != 0; }));

    if (arrow == std::string_view::npos) {
      for (std::size_t label = max_rank - hidden; label < einsum_labels; ++label) {
        if (label < max_rank || uses[label] == 1) output.push_back(static_cast<std::uint8_t>(label));
      }
    } else {
      rest = equation.substr(arrow + 2);
      if (rest.find(',') != std::string_view::npos) return invalid("the equation has more than one output");
      TYKE_ASSIGN(const EinsumTerm term, EinsumTerm::take(rest));
      output = term.axes(hidden);
    }
    if (output.overflowed())
      return fail(Code::unsupported, "the output has more than {} axes, the rank limit", max_rank);
    for (const std::uint8_t label : output) {
      if (uses[label] == 0)
        return invalid("each letter of the output must stand there once, and in an input");
      uses[label] = 0;
    }
    return {};
  }

  Shape output_shape() const {
    Shape shape;
    for (const std::uint8_t label : output) shape.push_back(static_cast<std::int64_t>(extents[label]));
    return shape;
  }

 private:
  /// Notes the extents of the next term. Between operands an extent of 1 broadcasts, as in NumPy.
  Status measure(std::string_view& rest, const Shape& shape, std::array<std::size_t, einsum_labels>& uses) {
    TYKE_ASSIGN(const EinsumAxes axes, take_einsum_axes(rest, shape));
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const auto first = static_cast<std::size_t>(std::ranges::find(axes, axes[axis]) - axes.begin());
      std::size_t& extent = extents[axes[axis]];
      if (extent == 1) extent = shape.extent(axis);
      if (shape[axis] != shape[first] || (shape[axis] != 1 && shape.extent(axis) != extent)) {
        return invalid("axis {} of shape {} differs from another with its label", axis, shape);
      }
      ++uses[axes[axis]];
    }
    return {};
  }
};

}  // namespace tyke::detail
