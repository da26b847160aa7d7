#pragma once

// The matrix products of a recurrent layer. ONNX stores each matrix of weights transposed.

#include <array>
#include <cstddef>
#include <numeric>
#include <type_traits>

#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/ops/recurrent/layer.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// y += a times weights that are not floats, for the rows of a dense `a`.
using GateProduct = FunctionRef<Status(const float* a, std::size_t rows, float* y, std::size_t y_stride)>;

/// The weights that turn `depth` numbers into `columns`. For double, `matrix` only holds their address.
struct GateWeights {
  Matrix matrix{};
  std::size_t depth = 0;
  std::size_t columns = 0;
  const GateProduct* product = nullptr;  ///< In place of all that. It may use the context.
};

/// For each direction: all of W, the early gates of R, and the rest of R.
using LayerWeights = std::array<std::array<GateWeights, 3>, 2>;

/// Points `weights` at W or R, of shape [directions, gates * hidden, depth]. `format` is null for double.
[[gnu::noinline]] inline void locate_weights(RecurrentInput input, const TensorView& tensor,
                                             const CellForm& form, const MatrixFormat* format,
                                             LayerWeights& weights) {
  const std::size_t width = tensor.shape.extent(1);
  const std::size_t depth = tensor.shape.extent(2);
  const std::size_t early = width / form.gates * form.early_gates;
  for (std::size_t direction = 0; direction < tensor.shape.extent(0); ++direction) {
    const auto part = [&](std::size_t first, std::size_t end) {
      const std::size_t offset = byte_size(tensor.type, (direction * width + first) * depth);
      return GateWeights{
          {static_cast<const std::byte*>(tensor.data) + offset, 1, depth, format}, depth, end - first};
    };
    if (input == input_weights) {
      weights[direction][0] = part(0, width);
    } else {
      weights[direction][1] = part(0, early);
      weights[direction][2] = part(early, width);
    }
  }
}

/// Packs W and R where they are constant, each in its own type. A shape that `plan` will refuse is left
/// alone.
[[gnu::noinline]] inline Status pack_layer_weights(Preparer& preparer, const CellForm& form,
                                                   const MatrixFormat* format, LayerWeights& weights) {
  for (const RecurrentInput input : {input_weights, state_weights}) {
    const TensorView* const tensor = preparer.constant(input);
    if (tensor == nullptr || tensor->shape.rank() != 3 || tensor->shape[0] > 2 || tensor->size() == 0)
      continue;
    locate_weights(input, *tensor, form, format, weights);
    for (auto& direction : weights) {
      for (GateWeights& part : direction) {
        if (part.columns == 0 || part.matrix.packed()) continue;
        const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(part.matrix.data) -
                                                     static_cast<const std::byte*>(tensor->data));
        const auto pack = [&] { return pack_matrix(preparer, part.matrix, part.depth, part.columns); };
        TYKE_ASSIGN(part.matrix, preparer.pack_once({tensor}, {offset, part.columns}, pack));
      }
    }
    preparer.release(input);
  }
  return {};
}

/// y += a weights, for the rows of a dense `a`. It uses the context's threads, or else the workspace.
template <class Real>
struct GateMultiplier {
  Context* context;
  float* workspace;
  bool backwards = false;  ///< As in `MatrixProduct`.

  [[gnu::noinline]] Status operator()(const Real* a, std::size_t rows, const GateWeights& weights, Real* y,
                                      std::size_t y_stride) const {
    const auto& [matrix, depth, columns, other_product] = weights;
    if constexpr (std::is_same_v<Real, float>) {
      if (other_product != nullptr) return (*other_product)(a, rows, y, y_stride);
      const MatrixProduct product{
          rows,    columns, depth,    {a, depth}, matrix, {y, y_stride}, {.residual = {y, y_stride}},
          nullptr, nullptr, backwards};
      if (context != nullptr) return gemm(*context, product);
      gemm_serial(product, workspace);
    } else {
      const auto add_products = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        for (std::size_t column = begin; column < end; ++column) {
          const Real* const b = static_cast<const Real*>(weights.matrix.data) + column * weights.depth;
          for (std::size_t row = 0; row < rows; ++row) {
            y[row * y_stride + column] +=
                std::inner_product(b, b + weights.depth, a + row * weights.depth, Real{0});
          }
        }
      };
      context != nullptr ? context->parallel_for_until_stopped(columns, rows * depth, add_products)
                         : add_products(0, columns, 0);
    }
    return {};
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
