#pragma once

// A mixture of experts: each token goes through the small networks that its router scores highest, and their
// results are summed with weights. A network is `second(activation(first(x)) * third(x))`, where the third
// layer is optional.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/compute/gemm/groups.hpp"
#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/contrib/refusals.hpp"
#include "tyke/ops/generative/top_scores.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The attributes that MoE and QMoE share.
struct ExpertLayer {
  enum class Function : std::uint8_t { relu, gelu, silu, identity, swiglu, relu2, geglu };
  std::int64_t k = 1;  ///< How many experts each token goes to.
  bool normalize_routing_weights = false;
  Function activation_type = Function::relu;
  /// Where a gated activation finds its two operands: 0 in the first and third layers, 1 in turn along the
  /// first, and 2 in its two halves.
  std::int64_t swiglu_fusion = 0;
  float activation_alpha = 1;
  float activation_beta = 0;
  float swiglu_limit = std::numeric_limits<float>::infinity();

  void attributes(AttributeReader& read) {
    read("k", k);
    read("normalize_routing_weights", normalize_routing_weights);
    read("activation_type", activation_type, "relu|gelu|silu|identity|swiglu|relu2|geglu");
    read("swiglu_fusion", swiglu_fusion);
    read("activation_alpha", activation_alpha);
    read("activation_beta", activation_beta);
    read("swiglu_limit", swiglu_limit);
    for (const char* name : {"use_sparse_mixer", "swiglu_limit_after_activation"})
      detail::read_only_default(read, name, std::int64_t{0});
    if (activation_type > Function::swiglu)
      read.reject(fail(Code::unsupported, "the activations relu2 and geglu are not handled"));
  }

  bool fuses_gate() const { return activation_type == Function::swiglu && swiglu_fusion != 0; }
};

}  // namespace tyke::ops::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

struct ExpertsPlan {
  std::size_t tokens;
  std::size_t experts;
  std::size_t hidden;
  std::size_t inner;
  std::size_t first_width;  ///< `inner`, or twice that if it holds the gate too.
  bool has_third;

  /// Of layer 0, 1 or 2.
  std::size_t depth(std::size_t layer) const { return layer == 1 ? inner : hidden; }
  std::size_t width(std::size_t layer) const {
    return layer == 0 ? first_width : layer == 1 ? hidden : inner;
  }
};

/// Where a layer's weights, [experts, width, depth / per_element], and its optional bias are among the
/// inputs.
struct LayerInputs {
  std::size_t weights;
  std::size_t bias;
  std::int64_t per_element = 1;
};

/// Checks the tokens, the router's scores and the layers, and gives output 0.
[[gnu::noinline]] inline Status plan_experts(Planner& planner, const ops::ExpertLayer& layer,
                                             const std::array<LayerInputs, 3>& inputs, ExpertsPlan& plan) {
  const Shape& x = planner.shape(0);
  const Shape& router = planner.shape(1);
  const Shape& first = planner.shape(inputs[0].weights);
  if ((x.rank() != 2 && x.rank() != 3) || first.rank() != 3)
    return invalid("the input and the first weights have shapes {} and {}, but need 2 or 3 axes, and 3", x,
                   first);
  const bool has_third = planner.has_input(inputs[2].weights);
  plan = {x.count(0, x.rank() - 1), first.extent(0),
          x.extent(x.rank() - 1),   first.extent(1) / (layer.fuses_gate() ? 2 : 1),
          first.extent(1),          has_third};
  const Shape scores{static_cast<std::int64_t>(plan.tokens), first[0]};
  if (router != scores) return invalid("router_probs has shape {}, but must have {}", router, scores);
  if (layer.k < 1 || layer.k > first[0])
    return invalid("k is {}, but there are {} experts", layer.k, first[0]);
  if (layer.swiglu_fusion < 0 || layer.swiglu_fusion > 2)
    return invalid("swiglu_fusion is {}, but must be 0 to 2", layer.swiglu_fusion);
  if (layer.activation_type == ops::ExpertLayer::Function::swiglu &&
      (has_third == layer.fuses_gate() || (layer.fuses_gate() && plan.first_width % 2 != 0)))
    return invalid("swiglu needs either third weights, or swiglu_fusion and first weights of an even width");
  for (std::size_t i = 0; i < (has_third ? 3U : 2U); ++i) {
    const auto depth = static_cast<std::int64_t>(plan.depth(i));
    const Shape weights{first[0], static_cast<std::int64_t>(plan.width(i)), depth / inputs[i].per_element};
    if (planner.shape(inputs[i].weights) != weights || depth % inputs[i].per_element != 0)
      return invalid("the weights of fc{} have shape {}, but must have {}", i + 1,
                     planner.shape(inputs[i].weights), weights);
    if (planner.has_input(inputs[i].bias) && planner.shape(inputs[i].bias) != Shape(weights.axes(0, 2)))
      return invalid("the bias of fc{} has shape {}, but its weights have {}", i + 1,
                     planner.shape(inputs[i].bias), weights);
  }
  if (!has_third && planner.has_input(inputs[2].bias)) return invalid("fc3 has a bias but no weights");
  return planner.output(0, x);
}

class ExpertsDriver {
 public:
  /// Gives the product its B, which is that layer's weights of that expert, and computes it.
  using Multiply = FunctionRef<Status(std::size_t layer, std::size_t expert, MatrixProduct product)>;

  ExpertsDriver(Context& context, const ops::ExpertLayer& layer, const ExpertsPlan& plan,
                const std::array<LayerInputs, 3>& inputs, const MatrixFormat* format, Multiply multiply)
      : context_(context),
        layer_(layer),
        plan_(plan),
        inputs_(inputs),
        format_(format),
        multiply_(multiply),
        choices_(static_cast<std::size_t>(layer.k)) {}

  /// The weights of a token's experts are the Softmax of the router's scores, or else its `given_weights`.
  [[gnu::noinline]] Status run(const TensorView& given_weights, bool normalize) {
    TYKE_ASSIGN(const std::int64_t* const chosen, route(given_weights, normalize));
    TYKE_ASSIGN(const auto by_expert,
                ItemsByGroup::sort(context_, {chosen, plan_.tokens * choices_}, plan_.experts));
    TYKE_ASSIGN(x_, read_as<float>(context_, context_.input(0)));
    TYKE_ASSIGN(y_, write_as<float>(context_, context_.output(0)));
    std::fill_n(y_, plan_.tokens * plan_.hidden, 0.0F);
    for (std::size_t expert = 0; expert < plan_.experts && !context_.stopped(); ++expert) {
      if (!by_expert[expert].empty()) TYKE_TRY(run_expert(expert, by_expert[expert]));
    }
    write_back(y_, context_.output(0));
    return {};
  }

 private:
  /// Gives each token's experts, and sets their shares.
  Result<std::int64_t*> route(const TensorView& given_weights, bool normalize) {
    const std::size_t experts = plan_.experts;
    TYKE_ASSIGN(const float* scores, read_as<float>(context_, context_.input(1)));
    TYKE_ASSIGN(const float* const given, read_as<float>(context_, given_weights));
    TYKE_ASSIGN(std::int64_t* const chosen,
                context_.scratch<std::int64_t>(plan_.tokens * choices_ + experts));
    TYKE_ASSIGN(shares_, context_.scratch<float>(plan_.tokens * choices_));
    for (std::size_t token = 0; token < plan_.tokens; ++token, scores += experts) {
      std::int64_t* const order = chosen + token * choices_;  // the rest is overwritten by the next token
      rank_scores(scores, experts, choices_, order);
      const auto weight = [&](std::size_t place) {
        const auto expert = static_cast<std::size_t>(order[place]);
        return given != nullptr ? given[token * experts + expert]
                                : std::exp(scores[expert] - scores[order[0]]);
      };
      float total = 0;
      for (std::size_t place = 0; place < (normalize ? choices_ : experts); ++place) total += weight(place);
      if (given != nullptr && (!normalize || total == 0)) total = 1;
      for (std::size_t place = 0; place < choices_; ++place)
        shares_[token * choices_ + place] = weight(place) / total;
    }
    return chosen;
  }

  /// An item is one choice of one token.
  Status run_expert(std::size_t expert, std::span<const std::size_t> items) {
    const auto scope = context_.scratch_scope();
    const std::size_t rows = items.size();
    const std::size_t hidden = plan_.hidden;
    TYKE_ASSIGN(float* const tokens, context_.scratch<float>(rows * hidden));
    TYKE_ASSIGN(float* const first, context_.scratch<float>(rows * plan_.first_width));
    TYKE_ASSIGN(float* const gates, context_.scratch<float>(rows * plan_.inner));
    TYKE_ASSIGN(float* const values, context_.scratch<float>(rows * plan_.inner));
    for (std::size_t row = 0; row < rows; ++row)
      std::copy_n(x_ + items[row] / choices_ * hidden, hidden, tokens + row * hidden);
    TYKE_TRY(project(0, expert, tokens, rows, layer_.fuses_gate() ? first : gates));
    if (layer_.fuses_gate()) split_gates(first, rows, gates, values);
    if (plan_.has_third) TYKE_TRY(project(2, expert, tokens, rows, values));
    activate_gates(gates, values, rows * plan_.inner);
    TYKE_TRY(project(1, expert, gates, rows, tokens));
    for (std::size_t row = 0; row < rows; ++row) {
      float* const sums = y_ + items[row] / choices_ * hidden;
      const Batch<float> share(shares_[items[row]]);
      transform_row(
          sums, hidden, [share](auto sum, auto term) { return sum + share * term; }, sums,
          tokens + row * hidden);
    }
    return {};
  }

  Status project(std::size_t layer, std::size_t expert, const float* a, std::size_t rows, float* y) const {
    const std::size_t width = plan_.width(layer);
    Matrix bias{context_.input(inputs_[layer].bias).data(), 0, 1, format_};
    if (bias) bias.data = bias.element(expert * width);
    return multiply_(layer, expert,
                     {.rows = rows,
                      .columns = width,
                      .depth = plan_.depth(layer),
                      .a = {a, plan_.depth(layer)},
                      .y = {y, width},
                      .epilogue = {.bias = bias}});
  }

  void split_gates(const float* both, std::size_t rows, float* gates, float* values) const {
    const std::size_t step = layer_.swiglu_fusion == 1 ? 2 : 1;
    const std::size_t gap = layer_.swiglu_fusion == 1 ? 1 : plan_.inner;
    for (std::size_t row = 0; row < rows; ++row, both += plan_.first_width) {
      for (std::size_t i = 0; i < plan_.inner; ++i) {
        *gates++ = both[i * step];
        *values++ = both[i * step + gap];
      }
    }
  }

  void activate_gates(float* gates, const float* values, std::size_t count) const {
    using Function = ops::ExpertLayer::Function;
    using Kind = Activation::Kind;
    using V = Batch<float>;
    if (layer_.activation_type == Function::swiglu) {
      const auto swiglu = [alpha = V(layer_.activation_alpha), beta = V(layer_.activation_beta),
                           limit = V(layer_.swiglu_limit)](V gate, V value) {
        gate = math::clamp(gate, V(math::bottom<float>), limit);
        return gate * math::sigmoid(alpha * gate) * (math::clamp(value, -limit, limit) + beta);
      };
      return transform_row(gates, count, swiglu, gates, values);
    }
    constexpr Kind kinds[] = {Kind::relu, Kind::gelu_tanh, Kind::swish, Kind::none};
    activate({kinds[static_cast<std::size_t>(layer_.activation_type)], 1}, gates, count);
    if (plan_.has_third)
      transform_row(gates, count, [](V gate, V value) { return gate * value; }, gates, values);
  }

  Context& context_;
  const ops::ExpertLayer& layer_;
  const ExpertsPlan& plan_;
  std::array<LayerInputs, 3> inputs_;
  const MatrixFormat* format_;  // of the biases
  Multiply multiply_;
  std::size_t choices_;
  const float* x_ = nullptr;
  float* y_ = nullptr;
  float* shares_ = nullptr;
};

}  // namespace tyke::detail::inline TYKE_ISA
