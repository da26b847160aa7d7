// Operators that only move elements, as strided copies. To learn where each element comes from, the
// operator's own kernel runs on their numbers, so no operator's rules stand here a second time.

#include <algorithm>
#include <cstring>
#include <optional>

#include "loops.hpp"
#include "tracer.hpp"

namespace tyke::cli::compiler {
namespace {

/// For each element of a result, the position of its source plus 1, or 0 if it is padding.
using Sources = std::vector<std::int64_t>;

/// The numbers go through in digits of six bits, which every type of 8 bits or more keeps as they are.
Result<std::vector<Sources>> find_sources(const Tracer& tracer, const Node& node) {
  constexpr int digit_bits = 6;
  std::vector<Tensor> inputs;
  for (const NodeArg* input : node.inputs()) inputs.push_back(tracer.sample(input));
  if (is_op(node, OpName::Pad) && node.input(2) != nullptr) {
    TYKE_ASSIGN(inputs[2], inputs[2].clone());
    std::memset(inputs[2].data(), 0, inputs[2].byte_size());
  }
  TYKE_ASSIGN(inputs[0], inputs[0].clone());
  std::memset(inputs[0].data(), 0, inputs[0].byte_size());
  const std::size_t element_bytes = bits_of(inputs[0].type()) / 8;
  const std::size_t count = inputs[0].size();
  std::vector<Sources> sources(node.outputs().size());
  for (int shift = 0; (count >> shift) != 0; shift += digit_bits) {
    auto* const digits = static_cast<std::uint8_t*>(inputs[0].data());
    for (std::size_t i = 0; i < count; ++i)
      digits[i * element_bytes] = ((i + 1) >> shift) % (1U << digit_bits);
    TYKE_ASSIGN(const Evaluation moved, tracer.evaluator().evaluate(node, inputs));
    TYKE_TRY(moved.outcome);
    for (std::size_t output = 0; output < sources.size(); ++output) {
      const Tensor& result = moved.outputs[output];
      sources[output].resize(result.view() ? result.size() : 0);
      for (std::size_t i = 0; i < sources[output].size(); ++i)
        sources[output][i] |= std::int64_t{static_cast<const std::uint8_t*>(result.data())[i * element_bytes]}
                              << shift;
    }
  }
  return sources;
}

/// Consecutive places along one axis of the result, whose sources are evenly spaced and each taken `repeats`
/// times.
struct Run {
  std::int64_t first;
  std::int64_t length;  ///< In sources.
  std::int64_t repeats;
  std::int64_t source;  ///< From that of the origin.
  std::int64_t step;
};

constexpr std::int64_t no_source = INT64_MIN;

std::vector<Run> runs_of(const std::vector<std::int64_t>& offsets) {
  const auto count = std::ssize(offsets);
  const auto at = [&](std::int64_t i) {
    return i < count ? offsets[static_cast<std::size_t>(i)] : no_source;
  };
  std::vector<Run> runs;
  for (std::int64_t first = 0; first < count;) {
    if (at(first) == no_source) {
      ++first;
      continue;
    }
    Run run{first, 1, 1, at(first), 0};
    while (at(first + run.repeats) == run.source) ++run.repeats;
    if (at(first + run.repeats) != no_source) run.step = at(first + run.repeats) - run.source;
    const auto continues = [&](std::int64_t i) {
      return at(first + i) == run.source + i / run.repeats * run.step;
    };
    std::int64_t end = run.repeats;
    while (continues(end)) ++end;
    run.length = end / run.repeats;
    first += runs.emplace_back(run).length * run.repeats;
  }
  return runs;
}

/// Sources that are a sum of one term for each axis.
struct Separated {
  std::int64_t origin = 0;
  std::vector<std::vector<Run>> axes;
  std::size_t copies = 1;
  bool is_padded = false;
};

std::optional<Separated> separate(const Sources& sources, const Shape& shape) {
  constexpr std::size_t most_copies = 27;
  const auto first =
      static_cast<std::size_t>(std::ranges::find_if(sources, std::identity()) - sources.begin());
  if (first == sources.size() || 2 * shape.rank() > max_rank) return std::nullopt;
  Separated separated{sources[first] - 1, {}};
  Sources rebuilt{sources[first]};
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    const std::size_t stride = shape.count(axis + 1);
    const std::size_t start = first - first / stride % shape.extent(axis) * stride;
    std::vector<std::int64_t> offsets;
    for (std::size_t i = 0; i < shape.extent(axis); ++i)
      offsets.push_back(sources[start + i * stride] != 0 ? sources[start + i * stride] - sources[first]
                                                         : no_source);
    separated.copies *= separated.axes.emplace_back(runs_of(offsets)).size();
    if (separated.copies > most_copies) return std::nullopt;
    Sources longer;
    for (const std::int64_t outer : rebuilt) {
      for (const std::int64_t offset : offsets)
        longer.push_back(outer != no_source && offset != no_source ? outer + offset : no_source);
    }
    rebuilt = std::move(longer);
  }
  separated.is_padded = std::ranges::count(rebuilt, no_source) != 0;
  std::ranges::replace(rebuilt, no_source, 0);
  return rebuilt == sources ? std::optional(separated) : std::nullopt;
}

void emit_copies(Tracer& tracer, const Separated& separated, const Operand& x, const Operand& y) {
  for (std::size_t copy = 0; copy < separated.copies; ++copy) {
    Shape extents;
    Strided to{y, {}};
    Strided from{x, {}};
    std::int64_t source = separated.origin;
    for (std::size_t axis = 0, rest = copy; axis < y.shape.rank(); rest /= separated.axes[axis++].size()) {
      const Run& run = separated.axes[axis][rest % separated.axes[axis].size()];
      const auto stride = static_cast<std::int64_t>(y.shape.count(axis + 1));
      extents.push_back(run.length);
      extents.push_back(run.repeats);
      to.steps.insert(to.steps.end(), {stride * run.repeats, stride});
      from.steps.insert(from.steps.end(), {run.step, 0});
      to.start = to.start.part(static_cast<std::size_t>(run.first * stride), {});
      source += run.source;
    }
    from.start = x.part(static_cast<std::size_t>(source), {});
    emit_copy(tracer, extents, to, from);
  }
}

bool is_contiguous(const Sources& sources) {
  return sources.front() != 0 && std::ranges::adjacent_find(sources, [](std::int64_t a, std::int64_t b) {
                                   return b != a + 1;
                                 }) == sources.end();
}

bool translate_rearrangement(Tracer& tracer, const Node& node) {
  for (std::size_t i = 1; i < node.inputs().size(); ++i) {
    if (node.input(i) != nullptr && tracer.known(node.input(i)) == nullptr) return false;
  }
  const Result<std::vector<Sources>> sources = find_sources(tracer, node);
  if (!sources.ok()) return false;
  std::vector<Separated> outputs(node.outputs().size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if ((*sources)[i].empty() || is_contiguous((*sources)[i])) continue;
    const std::optional<Separated> separated = separate((*sources)[i], tracer.shape(node.output(i)));
    if (!separated || (separated->is_padded && !is_op(node, OpName::Pad))) return false;
    outputs[i] = *separated;
  }
  const Operand x = tracer.operand(node.input(0));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if ((*sources)[i].empty()) continue;
    if (is_contiguous((*sources)[i])) {
      tracer.place(node.output(i),
                   x.part(static_cast<std::size_t>((*sources)[i].front() - 1), tracer.shape(node.output(i))));
      continue;
    }
    const Operand y = tracer.define(node.output(i));
    if (outputs[i].is_padded) {
      const Operand fill = node.input(2) != nullptr
                               ? tracer.operand(node.input(2)).part(0, {})
                               : tracer.constant(y.type, {}, std::string(bits_of(y.type) / 8, '\0'));
      emit_copy(tracer, y, fill);
    }
    emit_copies(tracer, outputs[i], x, y);
  }
  return true;
}

bool translate_concat(Tracer& tracer, const Node& node) {
  const Operand y = tracer.define(node.output());
  const std::size_t axis = *detail::normalize_axis(node.integer("axis", 1), y.shape.rank());
  std::size_t offset = 0;
  for (const NodeArg* input : node.inputs()) {
    const Shape& shape = tracer.shape(input);
    if (shape.count() == 0) continue;
    emit_copy(tracer, shape, {y.part(offset, shape), dense_steps(y.shape)},
              broadcast(tracer.operand(input), shape));
    offset += shape.count(axis);
  }
  return true;
}

bool translate_gather(Tracer& tracer, const Node& node) {
  const Operand x = tracer.operand(node.input(0));
  const Operand indices = tracer.operand(node.input(1));
  const std::size_t axis = *detail::normalize_axis(node.integer("axis", 0), x.shape.rank());
  const Operand y = tracer.define(node.output());
  tracer.emit(formatted("if (!v2::gather<{}>({}, {}, {}, {})) {}", spell_lines(x.shape, axis, axis + 1),
                        tracer.use(y), tracer.use(x), tracer.use(indices), indices.shape.count(),
                        spell_failure("an index of Gather is out of range")));
  return true;
}

}  // namespace

bool translate_movement(Tracer& tracer, const Node& node) {
  using enum OpName;
  if (node.output() == nullptr || bits_of(tracer.type(node.output())) < 8) return false;
  if (is_op(node, Concat)) return translate_concat(tracer, node);
  const bool rearranges =
      is_op(node, {Transpose, Slice, Split, Expand, Tile, Gather, DepthToSpace, SpaceToDepth}) ||
      (is_op(node, Pad) && node.floating("value", 0) == 0) ||
      (is_op(node, {Resize, Upsample}) && node.string("mode", "nearest") == "nearest" &&
       node.string("coordinate_transformation_mode") != "tf_crop_and_resize");
  if (!rearranges || tracer.sample(node.input(0)).size() == 0 ||
      tracer.type(node.output()) == ElementType::boolean)
    return false;
  return translate_rearrangement(tracer, node) || (is_op(node, Gather) && translate_gather(tracer, node));
}

}  // namespace tyke::cli::compiler
