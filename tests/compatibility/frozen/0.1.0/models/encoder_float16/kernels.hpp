// A selection of tyke's kernels, written by `tyke select`. Build with -Dconfig=FILE or TYKE_CONFIG=FILE.
// Each line is an operator with the types of its data; indices, shapes and conditions keep all theirs.
#define TYKE_CONFIG_FORMAT 1
#define TYKE_CONFIG_KERNELS(use) \
  use(Add, float16) \
  use(Cast, int64, float16) \
  use(Gather, int64, float16) \
  use(Mul, float16) \
  use(Shape, int64) \
  use(Slice, float16) \
  use(Sub, float16) \
  use(Unsqueeze, int64) \
  use(tyke_Attention, float16) \
  use(tyke_FusedMatMul, float16) \
  use(tyke_Gelu, float16) \
  use(tyke_LayerNormalization, float16) \
  use(tyke_RMSNormalization, float16)
