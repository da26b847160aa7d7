// Pools, reductions, Softmax and ArgMax.

#include <algorithm>
#include <cmath>

#include "cpp_text.hpp"
#include "loops.hpp"
#include "products.hpp"

namespace tyke::cli::compiler {
namespace {

/// A window over the whole of `length` places, in rows of about its root, since each row is summed apart.
Window whole_window(std::size_t batch, std::size_t length, std::size_t channels) {
  auto rows = static_cast<std::int32_t>(length > 256 ? std::sqrt(static_cast<double>(length)) : 1);
  while (length % static_cast<std::size_t>(rows) != 0) --rows;
  const std::int32_t columns = static_cast<std::int32_t>(length) / rows;
  return {batch, channels, channels, 1, {rows, 1, rows}, {columns, 1, columns}};
}

/// The padding of the node `padded`, if that is given, counts towards the average.
std::string spell_average(const Window& window, float factor, const Node* padded = nullptr) {
  const auto counted = [&](const Window::Axis& axis, std::size_t from_end) {
    if (padded == nullptr || padded->string("auto_pad") == "VALID") return braced("", 0, axis.input);
    const auto pads = padded->integers("pads");
    const std::int64_t after = pads.size() >= 2 * from_end ? pads[pads.size() - from_end] : 0;
    const bool is_same = padded->string("auto_pad").starts_with("SAME");
    return braced("", -axis.padding,
                  is_same ? INT32_MAX : std::min<std::int64_t>(axis.input + after, INT32_MAX));
  };
  return braced("v2::Average", counted(window.rows, 2), counted(window.columns, 1), float_literal(factor));
}

bool emit_pool(Tracer& tracer, const Node& node, const Window& window, const std::string& fold) {
  const Operand x = tracer.operand(node.input(0));
  const Operand y = tracer.define(node.output());
  tracer.emit(formatted("v2::pool<{}>({}, {}, {});", declare_window(tracer, window), tracer.use(x),
                        tracer.use(y), fold));
  return true;
}

std::string spell_maximum(ElementType type) { return formatted("v2::Maximum<{}>()", pointee_of(type)); }

/// A shape with channels first as that of images with one channel.
Shape as_planes(const Shape& shape) {
  Shape planes{shape[0] * shape[1]};
  for (const std::int64_t extent : shape.axes(2)) planes.push_back(extent);
  planes.push_back(1);
  return planes;
}

bool translate_pool(Tracer& tracer, const Node& node) {
  using enum OpName;
  const ElementType type = tracer.type(node.input(0));
  const auto images = [&](const NodeArg* value) {
    return is_lowered(node) ? tracer.shape(value) : as_planes(tracer.shape(value));
  };
  const tyke::Shape x = images(node.input(0));
  const auto kernel = node.integers("kernel_shape");
  const std::optional<Window> window =
      kernel.empty() ? whole_window(x.extent(0), x.count(1, x.rank() - 1), x.extent(x.rank() - 1))
                     : window_of(node, x, images(node.output()), kernel);
  if (!window || node.output(1) != nullptr) return false;
  if (!is_op(node, {AveragePool, GlobalAveragePool}) && node.integer("average", 0) == 0)
    return emit_pool(tracer, node, *window, spell_maximum(type));
  const Node* const padded = node.integer("count_include_pad", 0) != 0 ? &node : nullptr;
  if (type == ElementType::float32)
    return emit_pool(tracer, node, *window, spell_average(*window, 1, padded));

  constexpr std::size_t most_taps = 1 << 22;
  const std::optional<Coding> from = Coding::of(tracer, type, node.input(1), node.input(2));
  const std::optional<Coding> to = Coding::of(tracer, type, node.input(3), node.input(4));
  if (!from || !to || window->taps() > most_taps || !(from->scale / to->scale < 0x1p22F)) return false;
  return emit_pool(tracer, node, *window,
                   braced("v2::CodeAverage", spell_average(*window, from->scale / to->scale, padded),
                          from->zero, to->spell_range(-INFINITY, INFINITY)));
}

/// Over neighbouring axes.
bool translate_reduce(Tracer& tracer, const Node& node) {
  const Shape& shape = tracer.shape(node.input(0));
  const auto listed = node.input(1) != nullptr ? tracer.sample(node.input(1)).elements<std::int64_t>()
                                               : node.integers("axes");
  if (listed.empty() && node.integer("noop_with_empty_axes", 0) != 0) return false;
  std::size_t first = listed.empty() ? 0 : shape.rank();
  std::size_t last = listed.empty() ? shape.rank() : 0;
  for (const std::int64_t given : listed) {
    const std::size_t axis = *detail::normalize_axis(given, shape.rank());
    first = std::min(first, axis);
    last = std::max(last, axis + 1);
  }
  const std::size_t length = shape.count(first, last);
  if (shape.count() != length * tracer.sample(node.output()).size()) return false;
  const Window window = whole_window(shape.count(0, first), length, shape.count(last));
  return emit_pool(
      tracer, node, window,
      is_op(node, OpName::ReduceMax)
          ? spell_maximum(ElementType::float32)
          : spell_average(window, is_op(node, OpName::ReduceSum) ? static_cast<float>(length) : 1));
}

bool translate_softmax(Tracer& tracer, const Node& node) {
  const Operand x = tracer.operand(node.input(0));
  const bool flattens = node.since_version() < 13;
  const std::size_t axis = *detail::normalize_axis(node.integer("axis", flattens ? 1 : -1), x.shape.rank());
  const Operand y = tracer.define(node.output());
  tracer.allow_in_place(y, x);
  tracer.emit(formatted("v2::softmax<{}, {}>({}, {});",
                        spell_lines(x.shape, axis, flattens ? x.shape.rank() : axis + 1),
                        is_op(node, OpName::LogSoftmax) ? "true" : "false", tracer.use(x), tracer.use(y)));
  return true;
}

bool translate_arg_max(Tracer& tracer, const Node& node) {
  const Operand x = tracer.operand(node.input(0));
  const std::size_t axis = *detail::normalize_axis(node.integer("axis", 0), x.shape.rank());
  const Operand y = tracer.define(node.output());
  tracer.emit(formatted("v2::arg_max<{}>({}, {});", spell_lines(x.shape, axis, axis + 1), tracer.use(x),
                        tracer.use(y)));
  return true;
}

}  // namespace

bool translate_reduction(Tracer& tracer, const Node& node) {
  using enum OpName;
  const Tensor& x = tracer.sample(node.input(0));
  const bool is_float = x.type() == ElementType::float32;
  if ((!is_float && !byte_types.contains(x.type())) || x.size() == 0 || x.shape().rank() == 0) return false;
  if (is_op(node, {tyke_ChannelsLastPool, tyke_ChannelsLastCodePool, MaxPool, AveragePool, GlobalMaxPool,
                   GlobalAveragePool}))
    return x.shape().rank() > 2 && translate_pool(tracer, node);
  if (is_op(node, ArgMax))
    return node.integer("select_last_index", 0) == 0 && translate_arg_max(tracer, node);
  if (is_float && is_op(node, {ReduceMean, ReduceSum, ReduceMax})) return translate_reduce(tracer, node);
  return is_float && is_op(node, {Softmax, LogSoftmax}) && node.integer("axis", 0) < std::ssize(x.shape()) &&
         x.shape().rank() > (node.since_version() < 13 ? 1 : 0) && translate_softmax(tracer, node);
}

}  // namespace tyke::cli::compiler
