// Chains and single elementwise operators, as formulas.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "cpp_text.hpp"
#include "loops.hpp"
#include "tracer.hpp"

namespace tyke::cli::compiler {
namespace {

using detail::ChainOp;
using detail::ChainStep;

constexpr ElementSet plain_integers =
    (detail::signed_integers | detail::unsigned_integers) - detail::packed_types;

struct Spelling {
  OpName op;
  const char* expression;
};

/// For floats, and for integers through `map_elements`.
constexpr Spelling arithmetic[] = {
    {OpName::Add, "v2::add(x0, x1)"},        {OpName::Sub, "v2::subtract(x0, x1)"},
    {OpName::Mul, "v2::multiply(x0, x1)"},   {OpName::Div, "v2::divide(x0, x1)"},
    {OpName::Max, "v2::max(x0, x1)"},        {OpName::Min, "v2::min(x0, x1)"},
    {OpName::Neg, "v2::negate(x0)"},         {OpName::Abs, "v2::abs(x0)"},
    {OpName::Relu, "v2::at_least(x0, V(0))"}};

constexpr Spelling float_functions[] = {
    {OpName::Sqrt, "v2::sqrt(x0)"},         {OpName::Exp, "v2::exp(x0)"},
    {OpName::Log, "v2::log(x0)"},           {OpName::Erf, "v2::erf(x0)"},
    {OpName::Sin, "v2::sin(x0)"},           {OpName::Cos, "v2::cos(x0)"},
    {OpName::Tanh, "v2::tanh(x0)"},         {OpName::Sigmoid, "v2::sigmoid(x0)"},
    {OpName::Softplus, "v2::softplus(x0)"}, {OpName::Floor, "v2::floor(x0)"},
    {OpName::Ceil, "v2::ceil(x0)"},         {OpName::Round, "v2::round(x0)"},
    {OpName::Reciprocal, "V(1) / x0"},      {OpName::PRelu, "v2::select(x0 < V(0), x0 * x1, x0)"}};

constexpr Spelling logic[] = {{OpName::Equal, "x0 == x1"},
                              {OpName::Less, "x0 < x1"},
                              {OpName::LessOrEqual, "x0 <= x1"},
                              {OpName::Greater, "x0 > x1"},
                              {OpName::GreaterOrEqual, "x0 >= x1"},
                              {OpName::Not, "!x0"},
                              {OpName::And, "x0 && x1"},
                              {OpName::Or, "x0 || x1"},
                              {OpName::Xor, "x0 != x1"},
                              {OpName::Where, "x0 ? x1 : x2"}};

/// Null unless the list has the operator, and it reads just the node's inputs.
const char* find_spelling(std::span<const Spelling> list, const Node& node) {
  const auto found = std::ranges::find_if(list, [&](const Spelling& each) { return is_op(node, each.op); });
  if (found == list.end()) return nullptr;
  const auto reads = [&](std::size_t input) {
    return std::string_view(found->expression).find(formatted("x{}", input)) != std::string::npos;
  };
  return reads(node.inputs().size() - 1) && !reads(node.inputs().size()) ? found->expression : nullptr;
}

/// An operator on floats that has parameters, as a step on its first input.
std::optional<ChainStep> activation_of(const Tracer& tracer, const Node& node) {
  const auto step = [](ChainOp op, float first = 0, float second = 0) {
    return ChainStep{op, {}, {first, second}};
  };
  if (is_op(node, OpName::LeakyRelu)) return step(ChainOp::leaky_relu, node.floating("alpha", 0.01F));
  if (is_op(node, OpName::HardSigmoid))
    return step(ChainOp::hard_sigmoid, node.floating("alpha", 0.2F), node.floating("beta", 0.5F));
  if (is_op(node, OpName::HardSwish)) return step(ChainOp::hard_swish);
  if (is_op(node, OpName::Swish)) return step(ChainOp::swish, node.floating("alpha", 1));
  if (is_op(node, {OpName::Gelu, OpName::tyke_Gelu}))
    return step(node.string("approximate") == "tanh" ? ChainOp::gelu_tanh : ChainOp::gelu);
  if (is_op(node, OpName::Pow) && tracer.known_scalar(node.input(1)) == 2) return step(ChainOp::multiply);
  if (!is_op(node, OpName::Clip)) return std::nullopt;
  const auto bound = [&](std::size_t input, const char* name, float limit) {
    return node.input(input) != nullptr ? tracer.known_scalar(node.input(input)) : node.floating(name, limit);
  };
  const auto low = bound(1, "min", std::numeric_limits<float>::lowest());
  const auto high = bound(2, "max", std::numeric_limits<float>::max());
  return low && high ? std::optional(step(ChainOp::clip, *low, *high)) : std::nullopt;
}

/// `count` of the node's inputs from `first` on are the operands.
bool emit_formula(Tracer& tracer, const Node& node, const std::string& body, std::size_t count,
                  Elements elements = Elements::as_floats, std::size_t first = 0) {
  std::vector<Operand> operands;
  for (const NodeArg* input : node.inputs().subspan(first, count)) operands.push_back(tracer.operand(input));
  emit_map(tracer, tracer.define(node.output()), body, operands, elements);
  return true;
}

bool translate_chain(Tracer& tracer, const Node& node) {
  const std::size_t first = is_op(node, OpName::tyke_QuantizingChain) ? 1 : 0;
  const std::size_t inputs = node.inputs().size() - first;
  const auto steps = detail::parse_chain(inputs, node.integers("steps"), node.attribute("numbers")->floats);
  const std::optional<float> zero = first != 0 ? tracer.known_scalar(node.input(0)) : 0;
  if (!steps.ok() || !zero) return false;
  const auto name = [](std::size_t value) { return formatted("x{}", value); };
  std::string body;
  std::size_t next = inputs;
  for (const ChainStep& step : *steps)
    body += formatted("const auto {} = {}; ", name(next++),
                      spell_step(step, name(step.operands[0]), name(step.operands[1])));
  body += first != 0 ? spell_quantization(name(next - 1), node.floating("y_scale", 1), *zero,
                                          tracer.type(node.output()))
                     : formatted("return {};", name(next - 1));
  return emit_formula(tracer, node, body, inputs, Elements::as_floats, first);
}

/// Between floats and bytes, with one scale.
bool translate_quantization(Tracer& tracer, const Node& node) {
  const bool quantizes = is_op(node, OpName::QuantizeLinear);
  const ElementType codes = tracer.type(quantizes ? node.output() : node.input(0));
  const std::optional<float> scale = tracer.known_scalar(node.input(1));
  const std::optional<float> zero = node.input(2) != nullptr ? tracer.known_scalar(node.input(2)) : 0;
  if (!scale || !zero || !byte_types.contains(codes) || tracer.type(node.input(1)) != ElementType::float32 ||
      tracer.type(quantizes ? node.input(0) : node.output()) != ElementType::float32 ||
      node.integer("precision", 1) > 1)
    return false;
  return emit_formula(
      tracer, node,
      quantizes ? spell_quantization("x0", *scale, *zero, codes)
                : formatted("return {};", spell_step({ChainOp::dequantize, {}, {*scale, *zero}}, "x0", "")),
      1);
}

bool translate_table(Tracer& tracer, const Node& node) {
  const Operand x = tracer.operand(node.input(0));
  const Operand table = tracer.operand(node.input(1));
  const Operand y = tracer.define(node.output());
  tracer.allow_in_place(y, x);
  tracer.emit(formatted("v2::look_up({}, {}, {}, {});", tracer.use(y), tracer.use(x), tracer.use(table),
                        y.shape.count()));
  return true;
}

/// Only those conversions that C++'s do as ONNX's.
bool translate_cast(Tracer& tracer, const Node& node) {
  using enum ElementType;
  constexpr ElementSet halves{float16, bfloat16};
  constexpr ElementSet whole = plain_integers | ElementSet{boolean};
  const ElementType from = tracer.type(node.input(0));
  const ElementType to = tracer.type(node.output());
  const bool is_plain = (whole.contains(from) && (whole.contains(to) || to == float32)) ||
                        (from == float32 && halves.contains(to)) || (halves.contains(from) && to == float32);
  return is_plain && emit_formula(tracer, node, to == boolean ? "return x0 != V(0);" : "return x0;", 1,
                                  Elements::as_stored);
}

bool translate_batch_norm(Tracer& tracer, const Node& node) {
  const Shape& shape = tracer.shape(node.input(0));
  std::vector<float> factors = tracer.known_floats(node.input(1));
  const std::vector<float> variances = tracer.known_floats(node.input(4));
  if (node.since_version() < 9 || node.outputs().size() != 1 || node.integer("training_mode", 0) != 0 ||
      shape.rank() < 2 || factors.empty() || factors.size() != variances.size() ||
      !std::ranges::all_of(node.inputs(),
                           [&](const NodeArg* input) { return tracer.type(input) == ElementType::float32; }))
    return false;
  for (std::size_t i = 0; i < factors.size(); ++i)
    factors[i] /= std::sqrt(variances[i] + node.floating("epsilon", 1e-5F));
  Shape channels{shape[1]};
  while (channels.rank() + 1 < shape.rank()) channels.push_back(1);
  const std::vector<Operand> operands{
      tracer.operand(node.input(0)), tracer.operand(node.input(3)).part(0, channels),
      tracer.constant(factors).part(0, channels), tracer.operand(node.input(2)).part(0, channels)};
  emit_map(tracer, tracer.define(node.output()), "return (x0 - x1) * x2 + x3;", operands);
  return true;
}

}  // namespace

bool translate_elementwise(Tracer& tracer, const Node& node) {
  if (is_op(node, {OpName::tyke_Chain, OpName::tyke_QuantizingChain})) return translate_chain(tracer, node);
  if (is_op(node, {OpName::QuantizeLinear, OpName::DequantizeLinear}))
    return translate_quantization(tracer, node);
  if (is_op(node, OpName::tyke_CodeTable)) return translate_table(tracer, node);
  if (is_op(node, OpName::Cast)) return translate_cast(tracer, node);
  if (is_op(node, OpName::BatchNormalization)) return translate_batch_norm(tracer, node);
  if (node.inputs().empty() || detail::broadcasts_the_old_way(node) ||
      (is_op(node, OpName::PRelu) && node.since_version() < 7))
    return false;

  const ElementType type = tracer.type(node.input(is_op(node, OpName::Where) ? 1 : 0));
  const bool is_float = type == ElementType::float32;
  const auto emit = [&](const char* expression, Elements elements) {
    return expression != nullptr &&
           emit_formula(tracer, node, formatted("return {};", expression), node.inputs().size(), elements);
  };
  if (const auto step = is_float ? activation_of(tracer, node) : std::nullopt;
      step && tracer.shape(node.input(0)) == tracer.shape(node.output()))
    return emit_formula(tracer, node, formatted("return {};", spell_step(*step, "x0", "x0")), 1);
  if (is_float && (emit(find_spelling(arithmetic, node), Elements::as_floats) ||
                   emit(find_spelling(float_functions, node), Elements::as_floats)))
    return true;
  if (plain_integers.contains(type) && emit(find_spelling(arithmetic, node), Elements::as_stored))
    return true;
  return (is_float || plain_integers.contains(type) || type == ElementType::boolean) &&
         emit(find_spelling(logic, node), Elements::as_stored);
}

}  // namespace tyke::cli::compiler
