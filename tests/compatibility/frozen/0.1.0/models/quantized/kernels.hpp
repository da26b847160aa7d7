// A selection of tyke's kernels, written by `tyke select`. Build with -Dconfig=FILE or TYKE_CONFIG=FILE.
// Each line is an operator with the types of its data; indices, shapes and conditions keep all theirs.
#define TYKE_CONFIG_FORMAT 1
#define TYKE_CONFIG_KERNELS(use) \
  use(Add, float) \
  use(DequantizeLinear, uint8) \
  use(DynamicQuantizeLinear, float, uint8) \
  use(Flatten, float) \
  use(GlobalAveragePool, float) \
  use(Mul, float) \
  use(QuantizeLinear, float, uint8) \
  use(Relu, float) \
  use(Transpose, float, uint8) \
  use(tyke_ChannelsLastPool, float) \
  use(tyke_ChannelsLastQLinearConv, uint8, int8) \
  use(tyke_DequantizedMatMul, float, int8) \
  use(tyke_FusedConv, float) \
  use(tyke_FusedMatMul, float) \
  use(tyke_ScaledMatMulInteger, uint8, int8)
