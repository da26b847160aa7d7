#pragma once

// A ConvTranspose whose kernel is a multiple of its strides is an ordinary convolution with a set of output
// channels for each place in a block of the strides, followed by spreading those over the block.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "tyke/graph/lowering/channels_last/twins.hpp"

namespace tyke::detail {

class ForwardConv {
 public:
  /// Nothing if the node is not of that kind. `w` is the shape of its weights.
  static std::optional<ForwardConv> of(const Node& node, const Shape& w) {
    if (w.rank() < 3 || w.count() == 0 || node.integer("group", 1) != 1 ||
        node.attribute("output_shape") != nullptr || node.string("auto_pad", "NOTSET") != "NOTSET" ||
        !has_modest_window(node, w.axes(2)))
      return std::nullopt;
    const std::size_t axes = w.rank() - 2;
    const auto list = [&](std::string_view name, std::size_t count, std::int64_t fallback) {
      const auto given = node.integers(name);
      return given.empty() ? Integers(count, fallback) : Integers(given.begin(), given.end());
    };
    ForwardConv conv(w, list("strides", axes, 1), list("pads", 2 * axes, 0));
    const Integers extra = list("output_padding", axes, 0);
    if (conv.strides_.size() != axes || conv.crop_.size() != 2 * axes || extra.size() != axes ||
        list("dilations", axes, 1) != Integers(axes, 1) ||
        (node.attribute("kernel_shape") != nullptr &&
         !std::ranges::equal(node.integers("kernel_shape"), w.axes(2))))
      return std::nullopt;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const std::int64_t stride = conv.strides_[axis];
      std::int64_t& end = conv.crop_[axes + axis];
      if (stride < 1 || w[axis + 2] % stride != 0 || extra[axis] < 0 || extra[axis] > stride ||
          conv.crop_[axis] < 0 || end < 0)
        return std::nullopt;
      conv.pads_[axis] = conv.pads_[axes + axis] = w[axis + 2] / stride - 1;
      if (extra[axis] > end) ++conv.pads_[axes + axis], end += stride;
      end -= extra[axis];
    }
    return conv;
  }

  std::size_t places() const { return Shape(strides_).count(); }
  std::vector<Attribute> attributes() const { return {{"pads", pads_}}; }

  /// A list for each output channel, once for each place.
  std::vector<float> repeated(const std::vector<float>& list) const {
    std::vector<float> all;
    for (std::size_t place = 0; place < places(); ++place) all.insert(all.end(), list.begin(), list.end());
    return all;
  }

  /// The same for a scale or a zero point, unless there is only one.
  Result<Tensor> repeated(const Tensor& list) const {
    if (list.size() == 1) return list;
    TYKE_ASSIGN(Tensor all,
                Tensor::allocate(list.type(), {static_cast<std::int64_t>(places() * list.size())}));
    for (std::size_t place = 0; place < places(); ++place)
      std::memcpy(static_cast<std::byte*>(all.data()) + place * list.byte_size(), list.data(),
                  list.byte_size());
    return all;
  }

  /// From [inputs, outputs, kernel...] to [places * outputs, inputs, kernel / strides...].
  Result<Tensor> weights(const Tensor& given) const {
    Shape shape{static_cast<std::int64_t>(places()) * w_[1], w_[0]};
    for (std::size_t axis = 2; axis < w_.rank(); ++axis) shape.push_back(w_[axis] / strides_[axis - 2]);
    TYKE_ASSIGN(Tensor result, Tensor::allocate(given.type(), shape));
    const std::size_t bytes = byte_size(given.type(), 1);
    const std::size_t taps = w_.count(2);
    const std::size_t new_taps = shape.count(2);
    std::vector<std::size_t> offsets(taps);
    for (std::size_t tap = 0; tap < taps; ++tap) {
      std::size_t place = 0;
      std::size_t new_tap = 0;
      for (std::size_t axis = 2; axis < w_.rank(); ++axis) {
        const std::size_t index = tap / w_.count(axis + 1) % w_.extent(axis);
        const auto stride = static_cast<std::size_t>(strides_[axis - 2]);
        place = place * stride + index % stride;
        new_tap = (new_tap + 1) * shape.extent(axis) - 1 - index / stride;
      }
      offsets[tap] = place * w_.count(0, 2) * new_taps + new_tap;
    }
    const auto* from = static_cast<const std::byte*>(given.data());
    for (std::size_t input = 0, inputs = w_.extent(0); input < inputs; ++input) {
      for (std::size_t output = 0, outputs = w_.extent(1); output < outputs; ++output) {
        std::byte* const to =
            static_cast<std::byte*>(result.data()) + (output * inputs + input) * new_taps * bytes;
        for (const std::size_t offset : offsets)
          std::memcpy(to + offset * bytes, std::exchange(from, from + bytes), bytes);
      }
    }
    return result;
  }

  /// The twin of the ConvTranspose's result, from that of the convolution's.
  Twin unfolded(Twins& twins, const Node& origin, const Twin& folded) const {
    const Node& unfold = twins.add(
        origin, {OpName::tyke_ChannelsLastUnfold, {folded.value}, {{"pads", crop_}, {"strides", strides_}}});
    return {unfold.output(), folded.rank, w_.extent(1),
            std::min<std::size_t>(folded.pixels * places(), 1 << 24)};
  }

 private:
  using Integers = std::vector<std::int64_t>;

  ForwardConv(const Shape& w, Integers strides, Integers crop)
      : w_(w), strides_(std::move(strides)), crop_(std::move(crop)), pads_(crop_.size()) {}

  Shape w_;
  Integers strides_;
  Integers crop_;
  Integers pads_;
};

inline bool lower_conv_transpose(Twins& twins, Node& node) {
  const Tensor* const w = is_op(node, OpName::ConvTranspose) ? node.input(1)->constant() : nullptr;
  if (w == nullptr || Twins::twin_type(w->type()) != ElementType::float32) return false;
  Rewriter& r = twins.rewriter();
  const std::optional<ForwardConv> forward = ForwardConv::of(node, w->shape());
  const std::vector<float> bias = constant_floats(node.input(2));
  const Twin* const known = twins.find(node.input(0));
  // The convolution meets padding, which a weight that is not finite would turn into NaN.
  if (!forward || (known != nullptr && known->rank != w->shape().rank()) ||
      (node.input(2) != nullptr &&
       (bias.empty() || node.input(2)->constant()->shape() != Shape{w->shape()[1]})) ||
      !r.has_kernel(OpName::tyke_ChannelsLastUnfold, ElementType::float32) ||
      !r.has_kernel(OpName::tyke_ChannelsLastConv, w->type()) || !twins.convertible(w->type()) ||
      !std::ranges::all_of(constant_floats(node.input(1)), [](float each) { return std::isfinite(each); }) ||
      !r.may_grow(w->byte_size()))
    return false;
  const Twin& x = twins.obtain(node, *node.input(0), w->shape().rank(), w->shape().extent(0));
  Node& conv = twins.add(node, {OpName::tyke_ChannelsLastConv,
                                {twins.constant(node, forward->weights(*w)),
                                 bias.empty() ? nullptr : twins.constant(node, forward->repeated(bias)),
                                 nullptr, nullptr, nullptr, x.value},
                                forward->attributes()});
  conv.set_attribute({"pixels", x.pixels});
  twins.replace(node, forward->unfolded(twins, node, x.like(*conv.output())));
  return true;
}

}  // namespace tyke::detail
