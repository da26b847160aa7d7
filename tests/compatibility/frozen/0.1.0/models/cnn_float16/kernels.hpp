// A selection of tyke's kernels, written by `tyke select`. Build with -Dconfig=FILE or TYKE_CONFIG=FILE.
// Each line is an operator with the types of its data; indices, shapes and conditions keep all theirs.
#define TYKE_CONFIG_FORMAT 1
#define TYKE_CONFIG_KERNELS(use) \
  use(Cast, float, float16) \
  use(Reshape, float16) \
  use(Transpose, float) \
  use(tyke_ChannelsLastConv, float16) \
  use(tyke_ChannelsLastPool, float) \
  use(tyke_FusedConv, float16) \
  use(tyke_FusedMatMul, float16) \
  use(tyke_Gelu, float16)
