#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/reduce/normalize_row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// BERT's input layer: LayerNormalization of the sum of each token's word, position and segment embeddings.
/// The optional outputs are the number of unmasked tokens in each sequence, and the sum itself.
struct TokenEmbedding {
  float epsilon;
  /// The five tables are codes. Their scales and then their zero points come in place of `position_ids`.
  bool quantized;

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

  static std::size_t scale_of(std::size_t table) { return table + 6; }
  static std::size_t zero_of(std::size_t table) { return table + 11; }

  [[gnu::noinline]] Status plan(Planner& planner) const {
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
      if (quantized && input == position_ids) continue;
      const Shape& shape = planner.shape(input);
      if (planner.has_input(input) && shape != ids && (input != position_ids || shape != Shape{1, ids[1]})) {
        return invalid("an input of shape {} does not match input_ids of shape {}", shape, ids);
      }
    }
    for (std::size_t input = words; quantized && input <= beta; ++input) {
      for (const std::size_t parameter : {scale_of(input), zero_of(input)}) {
        if (planner.has_input(parameter) != planner.has_input(input) || planner.shape(parameter).count() != 1)
          return invalid("input {} must be a scalar, and come together with input {}", parameter, input);
      }
    }
    TYKE_TRY(planner.output(1, {ids[0]}));
    TYKE_TRY(planner.output(2, {ids[0], ids[1], hidden}));
    return planner.output(0, {ids[0], ids[1], hidden});
  }

  template <class T>
  Status run(Context& context) const {
    const Out<int32> mask_index = context.output<int32>(1);
    const In<int32> given = context.input<int32>(mask);
    for (std::size_t row = 0; mask_index && row < mask_index.size(); ++row) {
      const std::size_t length = given ? given.shape().extent(1) : 0;
      mask_index[row] =
          static_cast<int32>(std::count(given.data() + row * length, given.data() + (row + 1) * length, 1));
    }
    return context.output(0).size() != 0 ? embed<T>(context) : Status{};
  }

  /// Widens only the rows in use.
  struct Table {
    const void* data;
    Converter widen;
    float scale = 1;
    float zero = 0;

    template <class T>
    void read(std::size_t row, std::size_t width, T* values) const {
      widen(data, row * width, values, 0, width);
      if (scale != 1 || zero != 0) rescale_row<T>(values, values, width, zero, scale, 0);
    }
  };

  [[gnu::noinline]] Table rows_of(const Context& context, Input input, ElementType type) const {
    Table table{context.input(input).data(), Converter(context.input(input).type(), type)};
    const auto read = [&](std::size_t parameter, float& number) {
      convert(context.input(parameter).type(), context.input(parameter).data(), 0, ElementType::float32,
              &number, 0, 1);
    };
    if (quantized) read(scale_of(input), table.scale);
    if (quantized) read(zero_of(input), table.zero);
    return table;
  }

  template <class T>
  Status embed(Context& context) const {
    const Out<> y = context.output(0);
    const Out<> sum_output = context.output(2);
    const std::size_t hidden = y.shape().extent(2);
    TYKE_ASSIGN(T* const results, write_as<T>(context, y));
    TYKE_ASSIGN(T* const sums, sum_output ? write_as<T>(context, sum_output) : results);
    std::fill_n(sums, y.size(), T{0});
    TYKE_TRY(add_rows(context, context.input<int32>(word_ids), words, sums));
    TYKE_TRY(add_rows(context, quantized ? In<int32>(omitted_tensor) : context.input<int32>(position_ids),
                      positions, sums));
    TYKE_TRY(add_rows(context, context.input<int32>(segment_ids), segments, sums));

    TYKE_ASSIGN(T* const scale, context.scratch<T>(2 * hidden));
    T* const bias = scale + hidden;
    rows_of(context, gamma, element_type_of<T>).read(0, hidden, scale);
    rows_of(context, beta, element_type_of<T>).read(0, hidden, bias);
    context.parallel_for(y.size() / hidden, 2 * hidden,
                         [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                           for (std::size_t token = begin; token < end; ++token) {
                             normalize_row<T>(sums + token * hidden, results + token * hidden, hidden, scale,
                                              bias, epsilon, Centre::mean);
                           }
                         });
    write_back(results, y);
    write_back(sums, sum_output);
    return {};
  }

  /// Adds to each token's sum the row of a table that its id picks or, with no ids, its place in the
  /// sequence.
  template <class T>
  Status add_rows(Context& context, In<int32> ids, Input table_input, T* sums) const {
    const In<> table = context.input(table_input);
    if (!table) return {};
    const Shape& tokens = context.input(word_ids).shape();
    const std::size_t hidden = table.shape().extent(1);
    const std::size_t period = ids ? ids.size() : tokens.extent(1);
    const Table rows = rows_of(context, table_input, element_type_of<T>);
    TYKE_ASSIGN(T* const row, context.scratch<T>(hidden));
    for (std::size_t token = 0; token < tokens.count(); ++token, sums += hidden) {
      const std::int64_t index = ids ? ids[token % period] : static_cast<std::int64_t>(token % period);
      if (index < 0 || index >= table.shape()[0]) {
        return fail(Code::run_failed, "index {} is out of range for an embedding of shape {}", index,
                    table.shape());
      }
      rows.read(static_cast<std::size_t>(index), hidden, row);
      transform_row(sums, hidden, [](auto a, auto b) { return a + b; }, sums, row);
    }
    return {};
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
