#include "tyke/ops/activation/sigmoid.hpp"
#include "tyke/xtensor.hpp"

void sample() {
const xt::xarray<float> x{{-1, 0}, {1, 2}};
const auto y = tyke::evaluate(tyke::ops::HardSigmoid{.alpha = 0.5F}, x);  // Result<xt::xarray<float>>
}
