#pragma once

// What passes need to know about operators, beyond their arguments and types. A trait is a promise: an
// operator that lacks one is only optimised less.

#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>

#include "tyke/spec/operator_names.hpp"
#include "tyke/spec/spec.hpp"

namespace tyke::detail {

struct Traits {
  /// Each result element depends only on the inputs' elements in its place, once they are broadcast.
  bool elementwise : 1 = false;
  /// It gives the same result if the axes of all its operands are reordered alike.
  bool independent_of_layout : 1 = false;
  /// The order of its inputs does not matter.
  bool commutative : 1 = false;
  /// Its first output has the shape of its first input.
  bool keeps_shape : 1 = false;
  /// It gives its first input's elements, in their order, under another shape.
  bool view : 1 = false;
  /// It copies, picks or negates elements, and so never rounds.
  bool exact : 1 = false;
  /// It sums, or otherwise combines, the elements along the axes that `axes` names.
  bool reduction : 1 = false;
  /// It sums along axes in another way: a normalisation, a running sum or a global average.
  bool accumulates : 1 = false;
  /// Its result can jump, so the last bit of an input may change it wholly.
  bool stepwise : 1 = false;
  /// It reads its input's shape, and no element.
  bool reads_shape_only : 1 = false;
  /// It multiplies its first input by the weights that are its second.
  bool product : 1 = false;
  /// Most of its work is sums of products of floats, in which a session may flush denormals.
  bool multiplies : 1 = false;
  /// It converts between numbers and their quantised codes, with a scale and a zero point.
  bool quantization : 1 = false;
  /// It may give different results for the same inputs.
  bool random : 1 = false;
};

namespace spec {

inline constexpr auto operator_traits = [] {
  using enum OpName;
  std::array<Traits, std::size(operators)> table{};
  const auto give = [&table](auto set, std::initializer_list<OpName> names) {
    for (const OpName name : names) set(table[static_cast<std::size_t>(name)]);
  };
  // clang-format off
  give([](Traits& t) { t.elementwise = t.independent_of_layout = t.keeps_shape = true; },
       {Affine, Expm1, Log1p, ParametricSoftplus, Scale, ScaledTanh,
        Abs, Acos, Acosh, Asin, Asinh, Atan, Atanh, BitwiseNot, Cast, Ceil, Celu, Clip, Cos, Cosh, Elu, Erf, Exp,
        Floor, Gelu, HardSigmoid, HardSwish, Identity, IsInf, IsNaN, LeakyRelu, Log, Mish, Neg, Not, PRelu,
        Reciprocal, Relu, Round, Selu, Shrink, Sigmoid, Sign, Sin, Sinh, Softplus, Softsign, Sqrt, Swish, Tan,
        Tanh, ThresholdedRelu, com_microsoft_Gelu, com_microsoft_QuickGelu, tyke_Gelu});
  give([](Traits& t) { t.elementwise = t.independent_of_layout = true; },
       {BitShift, Div, Greater, GreaterOrEqual, Less, LessOrEqual, Mod, Pow, Sub, Where});
  give([](Traits& t) { t.elementwise = t.independent_of_layout = t.commutative = true; },
       {Add, And, BitwiseAnd, BitwiseOr, BitwiseXor, Equal, Max, Mean, Min, Mul, Or, Sum, Xor});
  give([](Traits& t) { t.keeps_shape = true; },
       {Bernoulli, CastLike, Dropout, DynamicQuantizeLinear, EyeLike, Hardmax, LRN, RandomNormalLike,
        RandomUniformLike, ReverseSequence, RotaryEmbedding, Scatter, ScatterElements, ScatterND, TensorScatter,
        CausalConvWithState, GeGLU, ImageScaler, SwiGLU, com_microsoft_BranchwiseRMSNorm,
        com_microsoft_CausalConvWithState, com_microsoft_DequantizeLinear, com_microsoft_GatedAdd,
        com_microsoft_GatedRMSNorm, com_microsoft_MRotaryEmbedding, com_microsoft_MoE,
        com_microsoft_QLinearLeakyRelu, com_microsoft_QLinearSigmoid, com_microsoft_QLinearSoftmax,
        com_microsoft_QMoE, com_microsoft_QuantizeLinear, com_microsoft_ScaledSiLU,
        Trilu, tyke_CodeTable, com_microsoft_BiasGelu, com_microsoft_FastGelu, com_microsoft_RotaryEmbedding,
        com_microsoft_SkipLayerNormalization, com_microsoft_SkipSimplifiedLayerNormalization});
  give([](Traits& t) { t.view = t.exact = true; },
       {Flatten, Identity, Reshape, Squeeze, Unsqueeze});
  give([](Traits& t) { t.exact = true; },
       {Abs, Clip, Concat, DepthToSpace, Expand, Gather, GatherElements, GatherND, GlobalMaxPool, Max, Min, Neg,
        Pad, ReduceMax, ReduceMin, Relu, Slice, SpaceToDepth, Split, Tile, Transpose, Trilu, Where});
  give([](Traits& t) { t.reduction = true; },
       {ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin, ReduceProd,
        ReduceSum, ReduceSumSquare});
  give([](Traits& t) { t.accumulates = t.keeps_shape = true; },
       {BatchNormalization, CumProd, CumSum, GroupNormalization, InstanceNormalization, LayerNormalization,
        LogCumSumExp, LogSoftmax, LpNormalization, MeanVarianceNormalization, RMSNormalization, SimplifiedLayerNormalization,
        Softmax});
  give([](Traits& t) { t.accumulates = true; },  // tyke's normalisations broadcast their input to the scale
       {GlobalAveragePool, GlobalLpPool, tyke_LayerNormalization, tyke_RMSNormalization});
  give([](Traits& t) { t.stepwise = true; },
       {ArgMax, ArgMin, Ceil, Equal, Floor, Greater, GreaterOrEqual, Hardmax, IsInf, IsNaN, Less, LessOrEqual,
        Mod, NonZero, Round, Shrink, Sign, ThresholdedRelu, TopK, Unique});
  give([](Traits& t) { t.reads_shape_only = true; },
       {Shape, Size});
  give([](Traits& t) { t.product = true; },
       {Conv, ConvTranspose, Gemm, MatMul});
  give([](Traits& t) { t.multiplies = true; },
       {Attention, Conv, ConvTranspose, DeformConv, Einsum, GRU, Gemm, GroupedMatMul, LSTM, MatMul, RNN,
        com_microsoft_Attention, com_microsoft_ConvTransposeWithDynamicPads, com_microsoft_FusedConv,
        com_microsoft_FusedGemm, com_microsoft_FusedMatMul, com_microsoft_GroupQueryAttention,
        com_microsoft_MatMulBnb4, com_microsoft_MatMulNBits, com_microsoft_MoE, com_microsoft_MultiHeadAttention,
        com_microsoft_QMoE, com_microsoft_TransposeMatMul, tyke_Attention, tyke_ChannelsLastConv,
        tyke_DequantizedMatMul, tyke_FusedConv, tyke_FusedMatMul});
  give([](Traits& t) { t.quantization = t.keeps_shape = true; },
       {DequantizeLinear, QuantizeLinear});
  give([](Traits& t) { t.random = true; },
       {Bernoulli, Dropout, Multinomial, RandomNormal, RandomNormalLike, RandomUniform, RandomUniformLike});
  // clang-format on
  return table;
}();

}  // namespace spec

constexpr Traits traits_of(OpName op) { return spec::operator_traits[static_cast<std::size_t>(op)]; }

constexpr OpName op_of(spec::Schema schema) { return static_cast<OpName>(schema.row->op); }

/// The operator's newest version, which also has its name and domain.
constexpr spec::Schema newest_schema(OpName op) {
  return {&spec::rows_of(spec::schemas, spec::operators[static_cast<std::size_t>(op)].schemas).back()};
}

}  // namespace tyke::detail
