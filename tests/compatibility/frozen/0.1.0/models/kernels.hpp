// A selection of tyke's kernels, written by `tyke select`. Build with -Dconfig=FILE or TYKE_CONFIG=FILE.
// Each line is an operator with the types of its data; indices, shapes and conditions keep all theirs.
#define TYKE_CONFIG_FORMAT 1
#define TYKE_CONFIG_KERNELS(use) \
  use(Add, float, float16) \
  use(Cast, float, int64, float16) \
  use(DequantizeLinear, uint8) \
  use(DynamicQuantizeLinear, float, uint8) \
  use(Flatten, float) \
  use(Gather, float, int64, float16) \
  use(GlobalAveragePool, float) \
  use(IsNaN, float16) \
  use(MatMul, float16) \
  use(Mul, float, float16) \
  use(QuantizeLinear, float, uint8) \
  use(Reciprocal, float16) \
  use(ReduceSum, float16) \
  use(Relu, float) \
  use(Reshape, float, float16) \
  use(Shape, int64) \
  use(Slice, float, float16) \
  use(Softmax, float16) \
  use(Sqrt, float16) \
  use(Sub, float, float16) \
  use(Transpose, float, uint8, float16) \
  use(Unsqueeze, int64) \
  use(Where, float16) \
  use(tyke_Attention, float, float16) \
  use(tyke_ChannelsLastConv, float, float16) \
  use(tyke_ChannelsLastPool, float) \
  use(tyke_ChannelsLastQLinearConv, uint8, int8) \
  use(tyke_DequantizedMatMul, float, int8) \
  use(tyke_FusedConv, float, float16) \
  use(tyke_FusedMatMul, float, float16) \
  use(tyke_Gelu, float, float16) \
  use(tyke_LayerNormalization, float, float16) \
  use(tyke_RMSNormalization, float, float16) \
  use(tyke_ScaledMatMulInteger, uint8, int8)
