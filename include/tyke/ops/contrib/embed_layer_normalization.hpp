#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/reduce/normalize_row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// BERT's input layer: LayerNormalization of the sum of each token's word, position and segment embeddings.
/// The optional outputs are the number of unmasked tokens in each sequence, and the sum itself.
struct com_microsoft_EmbedLayerNormalization {
  static constexpr OpId id{"EmbedLayerNormalization", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;  // only the rows in use are widened
  static constexpr DispatchOn dispatch_on = DispatchOn::input(2);

  float epsilon = 1e-12F;

  void attributes(AttributeReader& read) {
    read("epsilon", epsilon);
    std::int64_t mask_index_type = 1;  // 0 says that nothing uses the output
    read("mask_index_type", mask_index_type);
    if (mask_index_type != 0 && mask_index_type != 1) {
      read.reject(fail(Code::unsupported, "'mask_index_type' {} is not handled", mask_index_type));
    }
  }

  static Status plan(Planner& planner) {
    const Shape& ids = planner.shape(word_ids);
    if (ids.rank() != 2) return invalid("input_ids must have 2 axes, but has shape {}", ids);
    if (planner.has_input(segment_ids) != planner.has_input(segments))
      return invalid("segment_ids and segment_embedding must come together");
    if (planner.shape(gamma).rank() != 1 || planner.shape(beta) != planner.shape(gamma)) {
      return invalid("gamma and beta must be lists of one length, not {} and {}", planner.shape(gamma),
                     planner.shape(beta));
    }
    const std::int64_t hidden = planner.shape(gamma)[0];
    for (const Input table : {words, positions, segments}) {
      const Shape& shape = planner.shape(table);
      if (planner.has_input(table) && (shape.rank() != 2 || shape[1] != hidden)) {
        return invalid("an embedding must have rows of {}, but has shape {}", hidden, shape);
      }
    }
    for (const Input input : {segment_ids, mask, position_ids}) {
      const Shape& shape = planner.shape(input);
      if (planner.has_input(input) && shape != ids && (input != position_ids || shape != Shape{1, ids[1]})) {
        return invalid("an input of shape {} does not match input_ids of shape {}", shape, ids);
      }
    }
    TYKE_TRY(planner.output(1, {ids[0]}));
    TYKE_TRY(planner.output(2, {ids[0], ids[1], hidden}));
    return planner.output(0, {ids[0], ids[1], hidden});
  }

  template <class T>
  Status run(Context& context, Out<T> y, Out<int32> mask_index) const {
    const In<int32> given = context.input<int32>(mask);
    for (std::size_t row = 0; mask_index && row < mask_index.size(); ++row) {
      const std::size_t length = given ? given.shape().extent(1) : 0;
      mask_index[row] =
          static_cast<int32>(std::count(given.data() + row * length, given.data() + (row + 1) * length, 1));
    }
    return y.size() != 0 ? embed<detail::Compute<T>>(context) : Status{};
  }

 private:
  enum Input : std::uint8_t {
    word_ids,
    segment_ids,
    words,
    positions,
    segments,
    gamma,
    beta,
    mask,
    position_ids
  };

  template <class T>
  Status embed(Context& context) const {
    const Out<> y = context.output(0);
    const Out<> sum_output = context.output(2);
    const std::size_t hidden = y.shape().extent(2);
    TYKE_ASSIGN(T* const results, detail::write_as<T>(context, y));
    TYKE_ASSIGN(T* const sums, sum_output ? detail::write_as<T>(context, sum_output) : results);
    std::fill_n(sums, y.size(), T{0});
    TYKE_TRY(add_rows(context, word_ids, words, sums));
    TYKE_TRY(add_rows(context, position_ids, positions, sums));
    TYKE_TRY(add_rows(context, segment_ids, segments, sums));

    TYKE_ASSIGN(const T* const scale, detail::read_as<T>(context, context.input(gamma)));
    TYKE_ASSIGN(const T* const bias, detail::read_as<T>(context, context.input(beta)));
    context.parallel_for(y.size() / hidden, 2 * hidden,
                         [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                           for (std::size_t token = begin; token < end; ++token) {
                             detail::normalize_row(sums + token * hidden, results + token * hidden, hidden,
                                                   scale, bias, epsilon, detail::Centre::mean);
                           }
                         });
    detail::write_back(results, y);
    detail::write_back(sums, sum_output);
    return {};
  }

  /// Adds to each token's sum the row of a table that its id picks or, with no ids, its place in the
  /// sequence.
  template <class T>
  static Status add_rows(Context& context, Input ids_input, Input table_input, T* sums) {
    const In<int32> ids = context.input<int32>(ids_input);
    const In<> table = context.input(table_input);
    if (!table) return {};
    const Shape& tokens = context.input(word_ids).shape();
    const std::size_t hidden = table.shape().extent(1);
    const std::size_t period = ids ? ids.size() : tokens.extent(1);
    const detail::Converter widen(table.type(), element_type_of<T>);
    TYKE_ASSIGN(T* const row, context.scratch<T>(hidden));
    for (std::size_t token = 0; token < tokens.count(); ++token, sums += hidden) {
      const std::int64_t index = ids ? ids[token % period] : static_cast<std::int64_t>(token % period);
      if (index < 0 || index >= table.shape()[0]) {
        return fail(Code::run_failed, "index {} is out of range for an embedding of shape {}", index,
                    table.shape());
      }
      widen(table.data(), static_cast<std::size_t>(index) * hidden, row, 0, hidden);
      detail::transform_row(sums, hidden, [](auto a, auto b) { return a + b; }, sums, row);
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
