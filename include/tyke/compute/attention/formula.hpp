#pragma once

// Applies a `ScoreFormula` to a few scores at a time, so that a mask which is computed from small tensors,
// such as a causal one, never has to be stored. Truth values are the numbers 0 and 1.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tyke/compute/attention/problem.hpp"
#include "tyke/compute/math/math.hpp"
#include "tyke/compute/math/row.hpp"
#include "tyke/core/scalars.hpp"
#include "tyke/core/score_formula.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A formula sees the scores as a stack of matrices, with up to three axes before the queries and keys.
inline constexpr std::size_t formula_rank = 5;

/// The shape that the formula gives for scores of this shape. Its inputs are the node's from `first` on.
[[gnu::noinline]] inline Result<Shape> formula_shape(const ScoreFormula& formula, Planner& planner,
                                                     std::size_t first, Shape shape) {
  const std::size_t rank = shape.rank();
  std::size_t input = first;
  for (std::size_t i = 0; i < formula.size(); ++i) {
    if (formula[i] != ScoreStep::input) continue;
    if (!planner.has_input(input)) return invalid("the formula needs input {}", input);
    Shape operand = planner.shape(input);
    if (formula[i + 1] == ScoreStep::expand) {
      TYKE_ASSIGN(const Dims extents, planner.integers(input));
      operand = Shape(extents);
      TYKE_TRY(checked_count(operand).status());
    } else if (takes_parameter(formula[i + 1])) {
      operand = {};
    }
    if (operand.rank() > rank)
      return invalid("a mask of shape {} has more axes than the scores, {}", operand, shape);
    TYKE_ASSIGN(shape, broadcast_shapes(shape, operand));
    ++input;
  }
  if (planner.has_input(input)) return invalid("the formula does not use input {}", input);
  return shape;
}

template <class Real>
class FormulaEvaluator {
 public:
  /// Extents, or a place within them. A shorter shape lines up with the last axes.
  using Axes = std::array<std::size_t, formula_rank>;

  /// `scores` has the shape that `formula_shape` gave, and `stacked` is that as the formula sees it. `codec`
  /// widens inputs of `query_type`, if that is narrow.
  FormulaEvaluator(const HeadShape& scores, const Shape& stacked, ElementType query_type, const Codec* codec)
      : scores_(scores), stacked_(axes_of(stacked)), query_type_(query_type), codec_(codec) {}

  /// Takes in a formula that is not empty, and the node's inputs from `input` on.
  Status bind(Context& context, const ScoreFormula& formula, std::size_t input) {
    count_ = formula.size();
    TYKE_ASSIGN(terms_, context.scratch<Term>(count_));
    for (std::size_t i = 0; i < count_; ++i) {
      Term& term = terms_[i] = {.step = formula[i], .first = i};
      if (term.step == ScoreStep::scores) {
        term.extents = term.varying = stacked_;
        term.reads_scores = true;
      } else if (term.step == ScoreStep::input) {
        const TensorView& tensor = context.input(input++);
        term.type = tensor.type;
        term.data = tensor.data;
        if (!takes_parameter(formula[i + 1])) term.extents = term.varying = axes_of(tensor.shape);
      } else {
        TYKE_TRY(link(i, context.input(input - 1)));
      }
    }
    return store_small_masks(context);
  }

  std::size_t workspace_size() const { return count_ * run_length; }

  /// If all that is left to do is to add a stored tensor to the scores, that as a bias. Otherwise none.
  ScoreBias<Real> as_bias() const {
    const Term& root = terms_[count_ - 1];
    if (root.step != ScoreStep::add || is_restacked()) return {};
    const bool scores_first = terms_[root.operands[0]].step == ScoreStep::scores;
    const Term& scores = terms_[root.operands[scores_first ? 0 : 1]];
    const Term& other = terms_[root.operands[scores_first ? 1 : 0]];
    if (scores.step != ScoreStep::scores || other.step != ScoreStep::input || other.type != real_type)
      return {};
    const HeadShape shape{other.varying[1], other.varying[2], other.varying[3], other.varying[4]};
    return {static_cast<const Real*>(other.data), shape.with_rank(4)};
  }

  void operator()(const ScoreRun<Real>& run, Real* workspace) const {
    Axes place{0, run.batch, run.head, run.query, 0};
    if (is_restacked()) {
      const std::size_t matrix = run.batch % scores_.batches * scores_.heads + run.head % scores_.heads;
      place = {matrix / stacked_[2] / stacked_[1], matrix / stacked_[2] % stacked_[1], matrix % stacked_[2],
               run.query};
    }
    for (std::size_t done = 0; done < run.count; done += run_length) {
      place[key_axis] = run.first_key + done;
      evaluate(count_ - 1, place, std::min(run_length, run.count - done), run.scores + done, workspace);
    }
  }

 private:
  using V = RowStep<Real>;

  static constexpr ElementType real_type = element_type_of<Real>;
  static constexpr std::size_t query_axis = formula_rank - 2;
  static constexpr std::size_t key_axis = formula_rank - 1;
  static constexpr std::size_t run_length = 256;  // of the keys that one pass through the formula covers
  static constexpr std::size_t block = 16;        // a fixed count of elements, which compilers vectorise
  static constexpr std::size_t most_stored_elements = std::size_t{1} << 20;
  static constexpr Axes ones{1, 1, 1, 1, 1};

  /// One step, with the expression that ends in it.
  struct Term {
    ScoreStep step;
    std::size_t first;  ///< The term with which the expression starts.
    std::array<std::size_t, 3> operands{};
    bool reads_scores = false;
    bool unused = false;  ///< It is a parameter, or part of an expression whose result is stored.
    ElementType type = real_type;
    const void* data = nullptr;  ///< Of an input. It is dense, with the extents `varying`.
    Axes extents = ones;
    Axes varying = ones;  ///< `extents`, but 1 along each axis that only Expand has widened.
    std::int64_t diagonal = 0;
  };

  /// A term's results for a run of keys: int64 if it is or expands such an input, and otherwise Real.
  struct Values {
    const void* data;
    /// Applied to indices. It is 0 if all results are the same, and then `data` has a `block` of them.
    std::size_t mask;

    template <class T>
    const T* from(std::size_t index) const {
      return static_cast<const T*>(data) + (index & mask);
    }
  };

  static Axes axes_of(std::span<const std::int64_t> shape) {
    Axes axes = ones;
    std::copy(shape.begin(), shape.end(), axes.end() - std::ssize(shape));
    return axes;
  }

  static void widen(Axes& axes, const Axes& other) {
    for (std::size_t axis = 0; axis < formula_rank; ++axis)
      axes[axis] = axes[axis] == 1 ? other[axis] : axes[axis];
  }

  bool is_restacked() const {
    return stacked_[0] != 1 || stacked_[1] != scores_.batches || stacked_[2] != scores_.heads;
  }

  /// Finds and checks the operands of a step. `parameter` is the last input so far.
  Status link(std::size_t index, const TensorView& parameter) {
    Term& term = terms_[index];
    const std::size_t count = operand_count(term.step);
    for (std::size_t i = count; i-- > 0;) {
      term.operands[i] = term.first - 1;
      const Term& operand = terms_[term.operands[i]];
      term.first = operand.first;
      term.reads_scores = term.reads_scores || operand.reads_scores;
      widen(term.extents, operand.extents);
      widen(term.varying, operand.varying);
    }
    const bool of_integers = terms_[term.operands[0]].type == ElementType::int64;
    for (std::size_t i = 0; i < (takes_parameter(term.step) ? 1 : count); ++i) {
      const ElementType type = terms_[term.operands[i]].type;
      const bool takes_integers =
          is_cast(term.step) || is_comparison(term.step) || term.step == ScoreStep::expand;
      const bool fits = of_integers
                            ? takes_integers && type == ElementType::int64
                            : type == real_type || type == query_type_ || type == ElementType::boolean;
      if (!fits) return invalid("the formula's step '{}' cannot take {}", name_of_step(term.step), type);
    }
    if (!takes_parameter(term.step)) return {};

    terms_[index - 1].unused = true;
    if (term.step == ScoreStep::expand) {
      TYKE_ASSIGN(const Dims extents, integer_list(parameter));
      widen(term.extents, axes_of(extents));
      if (of_integers) term.type = ElementType::int64;
    } else {
      TYKE_ASSIGN(term.diagonal, integer_scalar(parameter));
      term.diagonal = std::clamp<std::int64_t>(term.diagonal, INT64_MIN / 2, INT64_MAX / 2);
      for (const std::size_t axis : {query_axis, key_axis}) term.varying[axis] = term.extents[axis];
    }
    return {};
  }

  /// A mask that several heads or queries share is computed once and stored, unless that takes much memory.
  Status store_small_masks(Context& context) {
    const auto count_of = [](const Axes& axes) {  // as a double, which cannot overflow
      double count = 1;
      for (const std::size_t extent : axes) count *= static_cast<double>(extent);
      return count;
    };
    for (std::size_t index = count_; index-- > 0;) {
      const Term& term = terms_[index];
      const double count = count_of(term.varying);
      const bool is_stored = term.step == ScoreStep::input && term.type == real_type;
      if (term.unused || term.reads_scores || is_stored || term.type == ElementType::int64) continue;
      if (count < count_of(stacked_) && count <= most_stored_elements) {
        TYKE_TRY(store_term(context, index, static_cast<std::size_t>(count)));
      }
    }
    return {};
  }

  /// Computes all `count` results of a term, and makes it an input that has them.
  Status store_term(Context& context, std::size_t index, std::size_t count) {
    Term& term = terms_[index];
    TYKE_ASSIGN(Real* const results, context.scratch<Real>(count));
    const auto scope = context.scratch_scope();
    TYKE_ASSIGN(Real* const workspaces, context.scratch<Real>(workspace_size() * context.concurrency()));
    const std::size_t keys = term.varying[key_axis];
    const auto compute_rows = [&](std::size_t begin, std::size_t end, std::size_t worker) {
      for (std::size_t row = begin; row < end; ++row) {
        Axes place{};
        for (std::size_t axis = key_axis, rest = row; axis-- > 0; rest /= term.varying[axis]) {
          place[axis] = rest % term.varying[axis];
        }
        for (std::size_t& key = place[key_axis]; key < keys; key += run_length) {
          evaluate(index, place, std::min(run_length, keys - key), results + row * keys + key,
                   workspaces + worker * workspace_size());
        }
      }
    };
    if (count != 0) context.parallel_for(count / keys, keys * (index + 1 - term.first), compute_rows);
    for (std::size_t part = term.first; part < index; ++part) terms_[part].unused = true;
    term.step = ScoreStep::input;
    term.type = real_type;
    term.data = results;
    return {};
  }

  /// Writes a term's results for `count` keys from `place` on to `target`, which holds the scores if the
  /// term reads them.
  [[gnu::noinline]] void evaluate(std::size_t root, const Axes& place, std::size_t count, Real* target,
                                  Real* workspace) const {
    std::array<Values, ScoreFormula::capacity()> values;
    for (std::size_t index = terms_[root].first; index <= root; ++index) {
      const Term& term = terms_[index];
      if (term.unused) continue;
      if (term.step == ScoreStep::scores || term.step == ScoreStep::expand) {
        values[index] = term.step == ScoreStep::scores ? Values{target, SIZE_MAX} : values[term.operands[0]];
        continue;
      }
      // Only one expression at a time reads the scores, so it can overwrite them.
      Real* const buffer = term.reads_scores ? target : workspace + index * run_length;
      const bool uniform = term.varying[key_axis] == 1 && !term.reads_scores;
      const void* result = buffer;
      if (term.step == ScoreStep::input) {
        result = read_input(term, place, uniform ? 1 : count, buffer);
      } else {
        compute(term, values.data(), place, uniform ? 1 : count, buffer);
      }
      if (uniform && term.type == ElementType::int64) {
        repeat<std::int64_t>(result, buffer);
      } else if (uniform) {
        repeat<Real>(result, buffer);
      }
      values[index] = uniform ? Values{buffer, 0} : Values{result, SIZE_MAX};
    }
    if (values[root].data != target) apply(target, count, [](V x) { return x; }, values[root]);
  }

  template <class T>
  static void repeat(const void* element, void* target) {
    std::array<T, block> copies;
    std::memcpy(copies.data(), element, sizeof(T));
    copies.fill(T{copies[0]});
    std::memcpy(target, copies.data(), sizeof copies);
  }

  /// The elements where they lie, or converted in `buffer`.
  const void* read_input(const Term& term, const Axes& place, std::size_t count, Real* buffer) const {
    std::size_t offset = 0;
    for (std::size_t axis = 0; axis < formula_rank; ++axis) {
      if (term.varying[axis] != 1) offset = offset * term.varying[axis] + place[axis];
    }
    if (term.type == real_type) return static_cast<const Real*>(term.data) + offset;
    if (term.type == ElementType::int64) return static_cast<const std::int64_t*>(term.data) + offset;
    const auto* const bytes = static_cast<const std::uint8_t*>(term.data);
    if (term.type == ElementType::boolean) {
      const Values flags{bytes + offset, SIZE_MAX};
      convert_pairs<std::uint8_t>(buffer, count, flags, flags,
                                  [](int flag, int) { return Real(flag != 0 ? 1 : 0); });
    } else if constexpr (std::is_same_v<Real, float>) {
      codec_->widen(bytes + offset * codec_->element_bytes, buffer, count);
    }
    return buffer;
  }

  void compute(const Term& term, const Values* values, const Axes& place, std::size_t count,
               Real* result) const {
    const Values a = values[term.operands[0]];
    const Values b =
        operand_count(term.step) > 1 && !takes_parameter(term.step) ? values[term.operands[1]] : a;
    const bool of_integers = terms_[term.operands[0]].type == ElementType::int64;
    const V zero(Real{0});
    const V one(Real{1});
    using enum ScoreStep;
    switch (term.step) {
      case to_bool:
      case to_float:
      case to_query_type:
      case logical_not: {
        Values x = a;
        if (of_integers) {
          convert_pairs<std::int64_t>(result, count, a, a,
                                      [](std::int64_t i, std::int64_t) { return static_cast<Real>(i); });
          x = {result, SIZE_MAX};
        }
        if (term.step == to_float || term.step == to_query_type)
          return apply(result, count, [](V v) { return v; }, x);
        const V if_zero = term.step == to_bool ? zero : one;
        return apply(result, count, [&](V v) { return math::select(v == zero, if_zero, one - if_zero); }, x);
      }
      case tanh:
        return apply(result, count, [](V x) { return math::tanh(x); }, a);
      case add:
        return apply(result, count, [](V x, V y) { return x + y; }, a, b);
      case subtract:
        return apply(result, count, [](V x, V y) { return x - y; }, a, b);
      case multiply:
      case logical_and:
        return apply(result, count, [](V x, V y) { return x * y; }, a, b);
      case divide:
        return apply(result, count, [](V x, V y) { return x / y; }, a, b);
      case maximum:
      case logical_or:
        return apply(result, count, [](V x, V y) { return math::max(x, y); }, a, b);
      case where:
        return apply(
            result, count, [&](V flag, V x, V y) { return math::select(flag == zero, y, x); }, a, b,
            values[term.operands[2]]);
      case lower_triangle:
      case upper_triangle:
        return keep_triangle(term, a, place, count, result);
      default:
        return compare(term.step, of_integers, a, b, count, result);
    }
  }

  static void compare(ScoreStep step, bool of_integers, Values a, Values b, std::size_t count, Real* result) {
    using enum ScoreStep;
    if (step == greater || step == greater_or_equal) std::swap(a, b);
    const Real if_less = step != equal ? 1 : 0;
    const Real if_equal = step != less && step != greater ? 1 : 0;
    if (of_integers) {
      return convert_pairs<std::int64_t>(result, count, a, b, [=](std::int64_t x, std::int64_t y) {
        return (x < y ? if_less : 0) + (x == y ? if_equal : 0);
      });
    }
    apply(
        result, count,
        [=](V x, V y) {
          return math::select(x < y, V(if_less), math::select(x == y, V(if_equal), V(Real{0})));
        },
        a, b);
  }

  static void keep_triangle(const Term& term, Values x, const Axes& place, std::size_t count, Real* result) {
    apply(result, count, [](V v) { return v; }, x);
    const auto along = [&](std::size_t axis) {
      return static_cast<std::int64_t>(term.extents[axis] != 1 ? place[axis] : 0);
    };
    const bool lower = term.step == ScoreStep::lower_triangle;
    // The lower triangle ends, or the upper one starts, this many keys on.
    std::int64_t edge = along(query_axis) + term.diagonal + (lower ? 1 : 0) - along(key_axis);
    const auto end = static_cast<std::int64_t>(count);
    edge = term.extents[key_axis] == 1 && edge > 0 ? end : std::clamp<std::int64_t>(edge, 0, end);
    std::fill(result + (lower ? edge : 0), result + (lower ? end : edge), Real{0});
  }

  /// result[i] = function(operands[i]...), on vectors. The result may be one of the operands.
  template <class Function, class... Operands>
  [[gnu::flatten]] static void apply(Real* result, std::size_t count, Function function,
                                     Operands... operands) {
    std::size_t i = 0;
    for (; i + lane_count<V> <= count; i += lane_count<V>) {
      store(function(load<V>(operands.template from<Real>(i))...), result + i);
    }
    if (i == count) return;
    store_first(function(load_first<V>(operands.template from<Real>(i), count - i, Real{0})...), result + i,
                count - i);
  }

  /// result[i] = function(a[i], b[i]), for operands of another type than Real.
  template <class T, class Function>
  [[gnu::flatten]] static void convert_pairs(Real* result, std::size_t count, Values a, Values b,
                                             Function function) {
    const auto convert = [&](std::size_t first, std::size_t length) {
      // Copies, since a repeated int64 lies in memory for Real.
      std::array<T, block> x{};
      std::array<T, block> y{};
      std::array<Real, block> converted;
      std::memcpy(x.data(), a.template from<T>(first), length * sizeof(T));
      std::memcpy(y.data(), b.template from<T>(first), length * sizeof(T));
      for (std::size_t i = 0; i < block; ++i) converted[i] = function(x[i], y[i]);
      std::memcpy(result + first, converted.data(), length * sizeof(Real));
    };
    const std::size_t whole = count - count % block;
    for (std::size_t first = 0; first < whole; first += block) convert(first, block);
    if (whole != count) convert(whole, count - whole);
  }

  HeadShape scores_;
  Axes stacked_;
  ElementType query_type_;
  const Codec* codec_;
  Term* terms_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA
