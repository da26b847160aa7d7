#include "ort_fusions.hpp"

#include <algorithm>
#include <span>

namespace tyke::cli {
namespace {

struct Fusion {
  std::string_view name;
  std::string_view parts;
};

constexpr std::string_view convolution =
    "Conv Add BatchNormalization Clip HardSigmoid LeakyRelu Mul Relu Sigmoid Sum Tanh";

constexpr Fusion contrib_fusions[] = {
    {"Attention", "Add Cast Concat Div Gather MatMul Mul Reshape Shape Softmax Sub Transpose Unsqueeze"},
    {"BiasGelu", "Add Div Erf Gelu Mul"},
    {"DynamicQuantizeMatMul", "Add Cast DynamicQuantizeLinear MatMulInteger Mul"},
    {"EmbedLayerNormalization",
     "Cast Gather ReduceSum Shape Slice Unsqueeze Add Div LayerNormalization Mul Pow ReduceMean Sqrt Sub"},
    {"FastGelu", "Add Gelu Mul Pow Tanh"},
    {"FusedConv", convolution},
    {"FusedGemm",
     "Gemm Add Elu HardSigmoid LeakyRelu MatMul Relu Selu Sigmoid Softplus Softsign Tanh ThresholdedRelu"},
    {"FusedMatMul", "MatMul Div Mul Transpose"},
    {"Gelu", "Add Div Erf Gelu Mul"},
    {"MatMulIntegerToFloat", "Add Cast MatMulInteger Mul"},
    {"NhwcMaxPool", "MaxPool"},
    {"QGemm", "Gemm DequantizeLinear QuantizeLinear"},
    {"QLinearAdd", "Add DequantizeLinear QuantizeLinear"},
    {"QLinearAveragePool", "AveragePool DequantizeLinear QuantizeLinear"},
    {"QLinearConcat", "Concat DequantizeLinear QuantizeLinear"},
    {"QLinearConv", "Conv QLinearConv DequantizeLinear QuantizeLinear"},
    {"QLinearGlobalAveragePool", "GlobalAveragePool DequantizeLinear QuantizeLinear"},
    {"QLinearLeakyRelu", "LeakyRelu DequantizeLinear QuantizeLinear"},
    {"QLinearMul", "Mul DequantizeLinear QuantizeLinear"},
    {"QLinearSigmoid", "Sigmoid DequantizeLinear QuantizeLinear"},
    {"QLinearSoftmax", "Softmax DequantizeLinear QuantizeLinear"},
    {"QLinearWhere", "Where DequantizeLinear QuantizeLinear"},
    {"QuickGelu", "Mul Sigmoid"},
    {"SkipLayerNormalization", "Add Div LayerNormalization Mul Pow ReduceMean Sqrt Sub"},
    {"SkipSimplifiedLayerNormalization", "Add Div Mul Pow ReduceMean Sqrt"},
    {"TransposeMatMul", "MatMul Div Mul Transpose"},
};

constexpr Fusion layout_fusions[] = {
    {"AveragePool", "AveragePool"},
    {"Conv", convolution},
    {"GlobalAveragePool", "GlobalAveragePool"},
    {"GlobalMaxPool", "GlobalMaxPool"},
    {"MaxPool", "MaxPool"},
    {"ReorderInput", "Transpose"},
    {"ReorderOutput", "Transpose"},
    {"Upsample", "Resize Upsample"},
};

std::string_view parts_in(std::span<const Fusion> fusions, std::string_view name) {
  const auto found = std::ranges::find(fusions, name, &Fusion::name);
  return found != fusions.end() ? found->parts : std::string_view();
}

}  // namespace

std::string_view fused_from(std::string_view domain, std::string_view name) {
  if (domain == "com.microsoft") return parts_in(contrib_fusions, name);
  return is_private_layout(domain) ? parts_in(layout_fusions, name) : std::string_view();
}

}  // namespace tyke::cli
