#pragma once

// How shapes follow from one another, for the operators that exporters put around what passes look for. A
// rule need hold only where the node runs without failing.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/graph/resolve/type_rules.hpp"
#include "tyke/graph/shapes/shape_facts.hpp"

namespace tyke::detail {

/// A Transpose's permutation; nothing if it is invalid, or the default for an unknown rank.
[[gnu::cold]] inline Extents permutation_of(const Node& node, const ShapeFacts& facts) {
  const Extents input = facts.shape(node.input(0));
  Extents order = numbers_as_extents(node.integers("perm"));
  if (node.attribute("perm") == nullptr) {
    order = input;
    for (std::size_t i = 0; i < order.size(); ++i)
      order[i] = {static_cast<std::int64_t>(order.size() - 1 - i)};
  }
  unsigned seen = 0;
  for (const Extent& axis : order) seen |= axis.factor >= 0 && order.position(axis) ? 1U << axis.factor : 0;
  return seen + 1 == 1U << order.size() && (!input || input.has_size(order.size())) ? order : Extents();
}

/// A list that older opsets give as an attribute and newer ones as an input; `otherwise` if it is omitted.
[[gnu::cold]] inline Extents list_argument(const Node& node, std::string_view name, std::size_t position,
                                           const ShapeFacts& facts, const Extents& otherwise = {}) {
  if (node.attribute(name) != nullptr) return numbers_as_extents(node.integers(name));
  return node.input(position) != nullptr ? facts.elements(node.input(position)) : otherwise;
}

/// The axes of `shape` that a list names, a bit each; 0 unless each is valid and named once.
[[gnu::cold]] inline unsigned axis_bits(const Extents& axes, const Extents& shape) {
  unsigned bits = 0;
  for (const Extent& axis : axes) {
    const auto position = shape.position(axis);
    if (!position || ((bits >> *position) & 1U) != 0) return 0;
    bits |= 1U << *position;
  }
  return bits;
}

/// Records the facts about one resolved node's outputs.
class ShapeRules {
 public:
  ShapeRules(ShapeFacts& facts, const Node& node) : facts_(facts), node_(node), x_(shape(0)) {}

  [[gnu::cold]] void apply() {
    if (!node_.schema || node_.output() == nullptr || node_.domain.starts_with("ai.onnx.")) return;
    if (node_.is("Split")) return split();
    for (std::size_t i = 1; node_.is("DynamicQuantizeLinear") && i < node_.outputs().size(); ++i) {
      facts_.set_shape(node_.outputs()[i], Extents::of_size(0));
    }
    facts_.set_shape(node_.output(), node_.domain.empty() ? standard_shape() : other_shape());
    const bool is_list = facts_.shape(node_.output()).has_size(0) || facts_.shape(node_.output()).has_size(1);
    if (is_list && node_.domain.empty() && node_.output()->value_type() == ValueType{ElementType::int64}) {
      facts_.set_elements(node_.output(), standard_elements());
    }
  }

 private:
  Extents shape(std::size_t input) const { return facts_.shape(node_.input(input)); }
  Extents elements(std::size_t input) const { return facts_.elements(node_.input(input)); }
  [[gnu::noinline]] bool is(std::string_view operators) const { return is_among(node_.op_type, operators); }

  Extents other_shape() {
    if (is("FusedConv")) {
      const Extents result = windowed(shape(1), shape(1).size() != 0 ? shape(1)[0] : Extent{});
      return node_.input(3) != nullptr ? broadcast(result, shape(3)) : result;
    }
    if (is("MatMulNBits")) return with_last(x_, {node_.integer("N", -1)});
    return node_.op_type.ends_with("Gelu") ||
                   (node_.op_type.ends_with("Normalization") && !is("EmbedLayerNormalization"))
               ? x_
               : Extents();
  }

  [[gnu::cold]] Extents standard_shape() {
    if (is("Abs BatchNormalization Cast CastLike Ceil Clip Cos CumSum DequantizeLinear Dropout "
           "DynamicQuantizeLinear Elu Erf "
           "Exp Floor Gelu GroupNormalization HardSigmoid HardSwish Identity InstanceNormalization IsNaN LRN "
           "LayerNormalization LeakyRelu Log LogSoftmax Mish Neg Not PRelu QuantizeLinear RMSNormalization "
           "Reciprocal Relu "
           "RotaryEmbedding Round ScatterElements ScatterND Sigmoid SimplifiedLayerNormalization Sin Softmax "
           "Softplus "
           "Sqrt Swish Tanh Trilu")) {
      return x_;
    }
    if (is("Add And Div Equal Greater GreaterOrEqual Less LessOrEqual Max Min Mod Mul Or Pow Sub Sum "
           "Where")) {
      Extents all = x_;
      for (std::size_t i = 1; i < node_.inputs().size() && node_.opset >= 7; ++i)
        all = broadcast(all, shape(i));
      return all;
    }
    if (is("Shape"))
      return x_ ? list_of({static_cast<std::int64_t>(shape_elements().size())}) : Extents::of_size(1);
    if (is("Range")) return Extents::of_size(1);
    if (is("Reshape")) return reshaped();
    if (is("ConstantOfShape")) return target(0);
    if (is("Expand")) return expanded();
    if (is("Gemm")) return gemm();
    if (is("ConvTranspose")) return windowed(shape(1), {});
    if (is("Conv")) return windowed(shape(1), shape(1).size() != 0 ? shape(1)[0] : Extent{});
    if (!x_) return {};
    if (is("AveragePool MaxPool GlobalAveragePool")) return windowed(x_, x_[1]);
    if (is("MatMul MatMulInteger")) return matrix_product();
    if (is("Pad Resize Tile")) return Extents::of_size(x_.size());
    if (is("Transpose")) return transposed();
    if (is("Concat")) return concatenated();
    if (is("Gather")) return gathered();
    if (is("Slice")) return sliced();
    if (is("Flatten")) return flattened();
    if (is("Unsqueeze")) return unsqueezed();
    if (is("Squeeze")) return without_axes(false);
    return node_.op_type.starts_with("Reduce") ? without_axes(node_.integer("keepdims", 1) != 0) : Extents();
  }

  [[gnu::cold]] Extents standard_elements() const {
    const Extents first = elements(0);
    if (is("Shape")) return shape_elements();
    if (is("Cast Identity Reshape Squeeze Unsqueeze")) return first;
    if (!first) return {};
    Extents result = Extents::of_size(0);
    if (is("Concat")) {
      for (std::size_t i = 0; i < node_.inputs().size(); ++i) result.append(target(i));
    } else if (is("Gather") && elements(1)) {
      for (const Extent& index : elements(1)) {
        const auto position = first.position(index);
        result.push_back(position ? first[*position] : Extent{});
      }
    } else if (const auto range = is("Slice") ? sole_range(first.size()) : std::nullopt) {
      result.append(first, range->first, range->second);
    } else if (is("Mul Div") && elements(1).has_size(first.size())) {
      for (std::size_t i = 0; i < first.size(); ++i) {
        result.push_back(is("Mul") ? first[i].times(elements(1)[i]) : first[i].over(elements(1)[i]));
      }
    } else {
      return {};
    }
    return result;
  }

  static Extents list_of(const Extent& only) { return with_last(Extents::of_size(1), only); }
  static Extents with_last(Extents extents, const Extent& last) {
    if (extents.size() != 0) extents[extents.size() - 1] = last;
    return extents;
  }

  /// The elements of an input that is a list, or at least their number.
  [[gnu::cold]] Extents target(std::size_t input) const {
    const Extents length = shape(input);
    if (!length.has_size(1) || !length[0].is_number()) return {};
    return elements(input) ? elements(input) : Extents::of_size(static_cast<std::size_t>(length[0].factor));
  }

  /// Items [start, end) of `count`, as Python's slices count.
  static std::pair<std::size_t, std::size_t> clamped(std::int64_t start, std::int64_t end,
                                                     std::size_t count) {
    const auto size = static_cast<std::int64_t>(count);
    const auto clamp = [&](std::int64_t at) {
      return static_cast<std::size_t>(std::clamp<std::int64_t>(at < 0 ? at + size : at, 0, size));
    };
    return {clamp(start), std::max(clamp(start), clamp(end))};
  }

  [[gnu::cold]] Extents shape_elements() const {
    const auto [first, last] = clamped(node_.integer("start", 0), node_.integer("end", INT64_MAX), x_.size());
    Extents result = Extents::of_size(0);
    result.append(x_, first, last);
    return result;
  }

  /// What a Slice with step 1 keeps of its only axis.
  [[gnu::cold]] std::optional<std::pair<std::size_t, std::size_t>> sole_range(std::size_t count) const {
    const Extents starts = list_argument(node_, "starts", 1, facts_);
    const Extents ends = list_argument(node_, "ends", 2, facts_);
    const bool plain = node_.input(4) == nullptr || elements(4).equals(list_of({1}));
    if (!plain || !starts.has_size(1) || !ends.has_size(1) || !starts[0].is_number() || !ends[0].is_number())
      return {};
    return clamped(starts[0].factor, ends[0].factor, count);
  }

  [[gnu::cold]] Extents sliced() const {
    Extents result = x_;
    const unsigned axes = axis_bits(list_argument(node_, "axes", 3, facts_), x_);
    for (std::size_t axis = 0; axis < x_.size(); ++axis) {
      if (axes != 0 && ((axes >> axis) & 1U) == 0) continue;
      const bool only = axes == 1U << axis || x_.size() == 1;
      const auto range =
          only && x_[axis].is_number() ? sole_range(static_cast<std::size_t>(x_[axis].factor)) : std::nullopt;
      result[axis] = range ? Extent{static_cast<std::int64_t>(range->second - range->first)} : Extent{};
    }
    return result;
  }

  [[gnu::cold]] Extents broadcast(const Extents& a, const Extents& b) {
    if (!a || !b) return {};
    Extents result = Extents::of_size(0);
    for (std::size_t i = std::max(a.size(), b.size()); i-- > 0;)
      result.push_back(facts_.symbols.broadcast(a.from_end(i), b.from_end(i)));
    return result;
  }

  [[gnu::cold]] Extents expanded() {
    Extents wanted = target(1);
    for (Extent& extent : wanted) extent = extent.factor < 0 ? facts_.symbols.fresh() : extent;
    return broadcast(x_, wanted);
  }

  [[gnu::cold]] Extents reshaped() const {
    Extents result = node_.input(1) != nullptr ? target(1) : Extents();
    Extent rest = x_.product();
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
      if (result[axis].is(0) && node_.integer("allowzero", 0) == 0)
        result[axis] = axis < x_.size() ? x_[axis] : Extent{};
      if (!result[axis].is(-1)) rest = rest.over(result[axis]);
    }
    for (Extent& extent : result) extent = extent.is(-1) ? rest : extent;
    return result;
  }

  [[gnu::cold]] Extents matrix_product() {
    const Extents b = shape(1);
    if (x_.size() < 2 || b.size() < 2) return {};
    Extents batches[2] = {Extents::of_size(0), Extents::of_size(0)};
    batches[0].append(x_, 0, x_.size() - 2);
    batches[1].append(b, 0, b.size() - 2);
    Extents result = broadcast(batches[0], batches[1]);
    result.push_back(x_.from_end(1));
    result.push_back(b.from_end(0));
    return result;
  }

  Extents gemm() const {
    Extents result = Extents::of_size(2);
    if (x_.has_size(2)) result[0] = x_[node_.integer("transA", 0) != 0 ? 1 : 0];
    if (shape(1).has_size(2)) result[1] = shape(1)[node_.integer("transB", 0) != 0 ? 0 : 1];
    return result;
  }

  [[gnu::cold]] Extents windowed(const Extents& of_rank, const Extent& channels) const {
    if (of_rank.size() < 2) return {};
    Extents result = Extents::of_size(of_rank.size());
    if (x_.size() != 0) result[0] = x_[0];
    result[1] = channels;
    return result;
  }

  Extents transposed() const {
    Extents result = permutation_of(node_, facts_);
    for (Extent& axis : result) axis = x_[static_cast<std::size_t>(axis.factor)];
    return result;
  }

  [[gnu::cold]] Extents concatenated() const {
    const auto axis = x_.position({node_.integer("axis", 1)});
    if (!axis) return {};
    Extents result = x_;
    for (std::size_t i = 1; i < node_.inputs().size(); ++i) {
      const Extents other = shape(i).has_size(x_.size()) ? shape(i) : Extents::of_size(x_.size());
      Extent sum;
      const bool adds = result[*axis].is_number() && other[*axis].is_number();
      if (adds && __builtin_add_overflow(result[*axis].factor, other[*axis].factor, &sum.factor)) sum = {};
      // The other extents are equal. The last input's are preferred: after a cache, it is the computed one.
      for (std::size_t j = 0; j < x_.size(); ++j)
        result[j] = other[j].is_known() && !result[j].is_number() ? other[j] : result[j];
      result[*axis] = sum;
    }
    return result;
  }

  [[gnu::cold]] Extents gathered() const {
    const auto axis = x_.position({node_.integer("axis", 0)});
    if (!axis) return {};
    Extents result = Extents::of_size(0);
    result.append(x_, 0, *axis);
    result.append(shape(1));
    result.append(x_, *axis + 1);
    return result;
  }

  Extents flattened() const {
    const auto axis = x_.position({node_.integer("axis", 1)});
    Extents result = Extents::of_size(2);
    if (axis) result[0] = x_.product(0, *axis);
    if (axis) result[1] = x_.product(*axis);
    return result;
  }

  [[gnu::cold]] Extents unsqueezed() const {
    const Extents axes = list_argument(node_, "axes", 1, facts_);
    Extents result = Extents::of_size(x_.size() + axes.size());
    const unsigned added = axis_bits(axes, result);
    if (added == 0) return {};
    for (std::size_t axis = 0, next = 0; axis < result.size(); ++axis)
      result[axis] = ((added >> axis) & 1U) != 0 ? Extent{1} : x_[next++];
    return result;
  }

  [[gnu::cold]] Extents without_axes(bool keep_as_ones) const {
    const unsigned axes = axis_bits(list_argument(node_, "axes", 1, facts_), x_);
    if (axes == 0) return {};
    Extents result = Extents::of_size(0);
    for (std::size_t axis = 0; axis < x_.size(); ++axis) {
      const bool named = ((axes >> axis) & 1U) != 0;
      if (!named || keep_as_ones) result.push_back(named ? Extent{1} : x_[axis]);
    }
    return result;
  }

  [[gnu::cold]] void split() {
    const auto axis = x_.position({node_.integer("axis", 0)});
    if (!axis) return;
    const std::size_t parts = node_.outputs().size();
    const bool even = node_.attribute("split") == nullptr && node_.input(1) == nullptr;
    const Extents sizes = list_argument(node_, "split", 1, facts_);
    Extents part = x_;
    for (std::size_t i = 0; i < parts; ++i) {
      part[*axis] = even                    ? x_[*axis].over({static_cast<std::int64_t>(parts)})
                    : sizes.has_size(parts) ? sizes[i]
                                            : Extent{};
      facts_.set_shape(node_.output(i), part);
    }
  }

  ShapeFacts& facts_;
  const Node& node_;
  Extents x_;  // the shape of the first input
};

}  // namespace tyke::detail
