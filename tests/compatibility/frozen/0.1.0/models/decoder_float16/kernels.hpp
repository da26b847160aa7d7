// A selection of tyke's kernels, written by `tyke select`. Build with -Dconfig=FILE or TYKE_CONFIG=FILE.
// Each line is an operator with the types of its data; indices, shapes and conditions keep all theirs.
#define TYKE_CONFIG_FORMAT 1
#define TYKE_CONFIG_KERNELS(use) \
  use(Add, float16) \
  use(IsNaN, float16) \
  use(MatMul, float16) \
  use(Mul, float16) \
  use(Reciprocal, float16) \
  use(ReduceSum, float16) \
  use(Reshape, float16) \
  use(Softmax, float16) \
  use(Sqrt, float16) \
  use(Transpose, float16) \
  use(Where, float16) \
  use(tyke_Attention, float16) \
  use(tyke_FusedMatMul, float16) \
  use(tyke_RMSNormalization, float16)
