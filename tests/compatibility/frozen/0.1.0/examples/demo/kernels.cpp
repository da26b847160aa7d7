#include "kernels.hpp"

#include "tyke/ops/activation/relu.hpp"
#include "tyke/ops/activation/softmax.hpp"
#include "tyke/ops/cast/cast.hpp"
#include "tyke/ops/conv/conv.hpp"
#include "tyke/ops/linalg/gemm.hpp"
#include "tyke/ops/pool/max_pool.hpp"
#include "tyke/ops/quantize/dequantize_linear.hpp"
#include "tyke/ops/shape/flatten.hpp"
#include "tyke/registry/registry.hpp"

using namespace tyke;

// Only this is compiled. In particular, nothing computes in double.
using Floats = List<float, tyke::float16, tyke::bfloat16>;
using Kernels = Registry<Use<ops::Conv, Floats>, Use<ops::Relu, Floats>, Use<ops::MaxPool, Floats>,
                         Use<ops::Flatten, Floats>, Use<ops::Gemm, Floats>, Use<ops::Softmax, Floats>,
                         Use<ops::Cast, Floats>, Use<ops::DequantizeLinear, float, float8e4m3fn>>;

const KernelRegistry& demo_kernels() {
  static const KernelRegistry kernels = Kernels();
  return kernels;
}
