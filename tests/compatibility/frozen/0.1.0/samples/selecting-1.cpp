#include "tyke/ops/activation/sigmoid.hpp"
#include "tyke/ops/indexing/gather.hpp"
#include "tyke/registry/registry.hpp"

using Floats = tyke::List<float, tyke::bfloat16>;
using Kernels = tyke::Registry<tyke::Use<tyke::ops::HardSigmoid, Floats>,
                               tyke::Use<tyke::ops::Gather, Floats, tyke::List<tyke::int64>>>;  // T, Tind
static_assert(!Kernels::has<tyke::ops::HardSigmoid, double>);
