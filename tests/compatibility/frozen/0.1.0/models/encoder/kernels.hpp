// A selection of tyke's kernels, written by `tyke select`. Build with -Dconfig=FILE or TYKE_CONFIG=FILE.
// Each line is an operator with the types of its data; indices, shapes and conditions keep all theirs.
#define TYKE_CONFIG_FORMAT 1
#define TYKE_CONFIG_KERNELS(use) \
  use(Add, float) \
  use(Cast, float, int64) \
  use(Gather, float, int64) \
  use(Mul, float) \
  use(Shape, int64) \
  use(Slice, float) \
  use(Sub, float) \
  use(Unsqueeze, int64) \
  use(tyke_Attention, float) \
  use(tyke_FusedMatMul, float) \
  use(tyke_Gelu, float) \
  use(tyke_LayerNormalization, float) \
  use(tyke_RMSNormalization, float)
